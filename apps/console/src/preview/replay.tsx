import { useState, type ReactNode } from "react";

import { count, dateTime, money, NONE } from "../format";
import { t } from "../language/text";
import { Card, Notice } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";
import { CurveChart, policyName } from "./curve-chart";
import { Progress, useLongRun } from "./long-run";
import type { SellerReplay } from "./types";

const PERIODS = {
  1: t("The last day"),
  7: t("The last 7 days"),
  30: t("The last 30 days"),
  90: t("The last 90 days"),
};

const MEASURES = [
  { name: "soldUnits", label: t("Units sold"), better: 1 },
  { name: "oversoldUnits", label: t("Units oversold"), better: -1 },
  { name: "refusedUnits", label: t("Units that buyers could not have ordered"), better: -1 },
  { name: "hoursOutOfStock", label: t("Hours out of stock with goods on the shelf"), better: -1 },
  { name: "marginMinor", label: t("Margin on the same sales"), better: 1 },
  { name: "stockWrites", label: t("Stock writes"), better: 0 },
] as const;

/** One seller at a time, so that a file for a whole fleet does not start a run that nobody reads. */
export function Replay({ file, tenants }: { file: string; tenants: readonly string[] }): ReactNode {
  const [tenant, setTenant] = useState(tenants[0]);
  const [days, setDays] = useState(7);
  const [isStopped, setStopped] = useState(false);
  if (tenant === undefined) return null;
  return (
    <Card
      title={t("Replay")}
      about={t(
        "The recorded counts and orders run through both sets of rules. You can save without waiting.",
      )}
      actions={
        <>
          {tenants.length > 1 && (
            <select
              aria-label={t("Seller to replay")}
              value={tenant}
              onChange={({ target }) => setTenant(target.value)}
            >
              {tenants.map((id) => (
                <option key={id}>{id}</option>
              ))}
            </select>
          )}
          <select
            aria-label={t("Days to replay")}
            value={days}
            onChange={({ target }) => setDays(Number(target.value))}
          >
            {Object.entries(PERIODS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </>
      }
    >
      <div className="stack">
        {isStopped ? (
          <div className="row">
            <span className="quiet spacer">{t("The replay was stopped.")}</span>
            <button type="button" onClick={() => setStopped(false)}>
              {t("Run the replay")}
            </button>
          </div>
        ) : (
          <Running key={`${tenant}/${days}`} {...{ file, tenant, days }} stop={() => setStopped(true)} />
        )}
      </div>
    </Card>
  );
}

function Running(props: { file: string; tenant: string; days: number; stop: () => void }): ReactNode {
  const { file, tenant, days, stop } = props;
  const run = useLongRun("POST /config/replay", { body: { file, tenants: [tenant], days } });
  if (run.error) return <Notice tone="bad">{run.error.message}</Notice>;
  const replay = run.reply?.sellers[0];
  if (replay) return <Outcome replay={replay} />;
  if (run.reply) return <p className="quiet">{t("There is nothing to replay for this seller.")}</p>;
  return (
    <Progress label={t("Replaying the record…")} run={run}>
      <button type="button" onClick={stop}>
        {t("Stop the replay")}
      </button>
    </Progress>
  );
}

function Outcome({ replay }: { replay: SellerReplay }): ReactNode {
  const { present, proposed, recommended, currency } = replay;
  const shown = (name: string, value: number): string =>
    name === "marginMinor" ? money(value, currency) : count(Math.round(value * 10) / 10);
  return (
    <>
      <p className="quiet">
        {t("The record runs from {from} to {until}. Order lines in it: {orderLines, number}.", {
          from: dateTime(replay.from),
          until: dateTime(replay.until),
          orderLines: replay.orderLines,
        })}
      </p>
      <Table
        rows={MEASURES}
        columns={{
          [t("Measure")]: wide(({ label }) => label),
          [t("Present")]: numeric(({ name }) => shown(name, present[name])),
          [t("Proposed")]: numeric(({ name }) => <strong>{shown(name, proposed[name])}</strong>),
          [t("Difference")]: numeric(({ name, better }) => {
            const gain = proposed[name] - present[name];
            const tone = better === 0 ? "plain" : gain * better > 0 ? "good" : "bad";
            return gain === 0 ? (
              NONE
            ) : (
              <span
                className={`toned ${tone}`}
              >{`${gain > 0 ? "+" : "−"}${shown(name, Math.abs(gain))}`}</span>
            );
          }),
        }}
      />
      {replay.orderLines > 0 && replay.curve.length > 0 && <CurveChart replay={replay} />}
      {recommended ? (
        <Notice tone="good">
          <strong>{t("Recommended: {recommended}.", { recommended: policyName(recommended) })}</strong>{" "}
          {recommended.reason}
        </Notice>
      ) : (
        <Notice tone="plain">{t("The record is too thin to recommend a stock policy.")}</Notice>
      )}
      <h3>{t("What the replay cannot know")}</h3>
      <ul className="quiet">
        {replay.unknowns.map((unknown) => (
          <li key={unknown}>{unknown}</li>
        ))}
      </ul>
    </>
  );
}
