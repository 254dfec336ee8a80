import type { ReactNode } from "react";

import type { Item } from "../api";
import { count, dateTime } from "../format";
import { t } from "../language/text";
import { marketplaceName } from "../marketplaces";
import { Card, Figures, Loaded, TwoLines } from "../ui/basics";
import { numeric, Table } from "../ui/table";
import { BarChart } from "./bar-chart";
import { CsvButton, periodName, sellerColumn, Shortened, skuLink, useReport, type Asked } from "./shared";

type Oversell = Item<"GET /reports/oversells">;
type Shown = Oversell["shown"][number];

const CAUSES: Record<Oversell["cause"], string> = {
  "own-channel": t("Sold on an own channel"),
  "not-live": t("Stock was not live"),
  "write-held": t("A write was held"),
  "write-failed": t("A write had failed"),
  "write-waiting": t("A write was waiting"),
  "order-unread": t("An earlier order was unread"),
  "stock-fell": t("Stock fell after the order"),
  "changed-outside": t("Changed on the marketplace"),
  "sold-beyond-figure": t("Sold beyond the figure shown"),
  unknown: t("The records do not say"),
};

function ShownLine({ shown }: { shown: Shown }): ReactNode {
  const { marketplace, confirmedQuantity, state, owedQuantity, soldHere } = shown;
  const figure = `${marketplaceName(marketplace)}: ${count(confirmedQuantity)}`;
  return (
    <div title={[shown.account, shown.target, shown.message].filter(Boolean).join(" · ")}>
      {soldHere ? <strong>{figure}</strong> : figure}{" "}
      <span className="quiet small">
        {state !== "up-to-date" && CAUSES[state]}
        {owedQuantity !== null && ` (→\u00a0${count(owedQuantity)})`}
      </span>
    </div>
  );
}

export function Oversells(asked: Asked): ReactNode {
  return (
    <Loaded query={useReport("oversells", asked)}>
      {(cases) => (
        <Card
          title={t("Oversells")}
          about={periodName(cases)}
          actions={<CsvButton name="oversells" query={asked} />}
        >
          <Figures
            of={{ [t("Oversells")]: count(cases.total), [t("Units oversold")]: count(cases.oversoldUnits) }}
          />
          <BarChart
            title={t("The cases listed, by cause")}
            xLabel=""
            yLabel={t("Oversells")}
            bars={[...Map.groupBy(cases.items, ({ cause }) => cause)]
              .map(([cause, { length }]) => ({ label: CAUSES[cause], value: length, text: count(length) }))
              .sort((a, b) => b.value - a.value)}
          />
          <Table
            rows={cases.items}
            empty={t("Nothing was oversold in this period.")}
            columns={{
              ...sellerColumn(asked),
              [t("Order placed")]: ({ placedAt, account, orderId }) => (
                <TwoLines under={`${account} · ${orderId}`}>{dateTime(placedAt)}</TwoLines>
              ),
              [t("SKU")]: skuLink,
              [t("Units oversold")]: numeric(({ oversoldUnits }) => count(oversoldUnits)),
              [t("Likely cause")]: ({ cause, evidence }) => (
                <TwoLines under={evidence === "removed" && t("The audit no longer goes back this far.")}>
                  {CAUSES[cause]}
                </TwoLines>
              ),
              [t("Last confirmed at that time")]: ({ shown }) =>
                shown.map((one) => <ShownLine key={`${one.account}/${one.target}`} shown={one} />),
            }}
          />
          <Shortened list={cases} />
        </Card>
      )}
    </Loaded>
  );
}
