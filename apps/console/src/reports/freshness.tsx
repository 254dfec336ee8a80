import type { ReactNode } from "react";

import type { Item } from "../api";
import { count, duration, NONE, words } from "../format";
import { t } from "../language/text";
import { marketplaceName } from "../marketplaces";
import { Badge, Card, Loaded, TwoLines } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";
import { BarChart, MOST_LABELS, type Bar } from "./bar-chart";
import { CsvButton, periodName, sellerColumn, Shortened, useReport, type Asked } from "./shared";

type Lane = Item<"GET /reports/freshness">;

function wait(ms: number | null): string {
  if (ms === null) return NONE;
  return ms < 10_000 ? t("{n} s", { n: count(Math.round(ms / 10) / 100) }) : duration(ms / 1000);
}

/** A moment's wait is in order, even for an account that is usually quicker. */
const isBehind = ({ longestWaitMs, p99Ms }: Lane): boolean =>
  (longestWaitMs ?? 0) > Math.max(p99Ms ?? 0, 60_000);

function barOf(lane: Lane): Bar {
  const ms = (isBehind(lane) ? lane.longestWaitMs : lane.p95Ms) ?? 0;
  return { label: lane.account, value: ms / 1000, text: wait(ms), isBad: isBehind(lane) };
}

export function Freshness(asked: Asked): ReactNode {
  return (
    <Loaded query={useReport("freshness", asked)}>
      {(lanes) => (
        <Card
          title={t("From change to confirmation")}
          about={periodName(lanes)}
          actions={<CsvButton name="freshness" query={asked} />}
        >
          <BarChart
            title={t(
              "Stock on the slowest accounts: the 95th percentile, or in red a longer wait that still lasts",
            )}
            xLabel={t("Account")}
            yLabel={t("Seconds")}
            bars={lanes.items
              .filter(({ kind }) => kind === "stock")
              .map(barOf)
              .sort((a, b) => b.value - a.value)
              .slice(0, MOST_LABELS)}
          />
          <Table
            rows={lanes.items}
            empty={t("No account is live.")}
            columns={{
              ...sellerColumn(asked),
              [t("Account")]: wide(({ account, marketplace }) => (
                <TwoLines under={marketplaceName(marketplace)}>{account}</TwoLines>
              )),
              [t("Kind of change")]: ({ kind }) => words(kind),
              [t("Changes confirmed")]: numeric(({ confirmed }) => count(confirmed)),
              [t("Median")]: numeric(({ medianMs }) => wait(medianMs)),
              [t("95% within")]: numeric(({ p95Ms }) => wait(p95Ms)),
              [t("99% within")]: numeric(({ p99Ms }) => wait(p99Ms)),
              [t("Waiting now")]: numeric(({ waiting, held }) => (
                <TwoLines under={held > 0 && t("{n, number} of them held", { n: held })}>
                  {count(waiting)}
                </TwoLines>
              )),
              [t("Longest wait now")]: numeric((lane) =>
                isBehind(lane) ? (
                  <Badge tone="bad">{wait(lane.longestWaitMs)}</Badge>
                ) : (
                  wait(lane.longestWaitMs)
                ),
              ),
            }}
          />
          <Shortened list={lanes} />
        </Card>
      )}
    </Loaded>
  );
}
