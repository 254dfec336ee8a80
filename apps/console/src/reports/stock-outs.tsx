import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import type { Item } from "../api";
import { count, dateTime, duration, money, NONE } from "../format";
import { t } from "../language/text";
import { Badge, Card, Figures, Loaded, TwoLines } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";
import { BarChart, MOST_LABELS, type Bar } from "./bar-chart";
import { CsvButton, periodName, sellerColumn, Shortened, skuLink, useReport, type Asked } from "./shared";

type StockOut = Item<"GET /reports/stock-outs">;

const worth = (loss: Pick<NonNullable<StockOut["estimatedLoss"]>, "money">): string =>
  loss.money.map(({ amountMinor, currency }) => money(amountMinor, currency)).join(" + ") || NONE;

function costliest(items: readonly StockOut[]): Bar[] {
  return [...Map.groupBy(items, ({ tenant, sku }) => `${tenant}/${sku}`).values()]
    .map((outs) => {
      const value = Math.round(sumBy(outs, ({ estimatedLoss }) => estimatedLoss?.units ?? 0) * 10) / 10;
      return { label: outs[0]?.sku ?? "", value, text: count(value) };
    })
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value)
    .slice(0, MOST_LABELS);
}

export function StockOuts(asked: Asked): ReactNode {
  return (
    <Loaded query={useReport("stock-outs", asked)}>
      {(outs) => (
        <Card
          title={t("Stock-outs")}
          about={periodName(outs)}
          actions={<CsvButton name="stock-outs" query={asked} />}
        >
          <Figures
            of={{
              [t("Stock-outs")]: count(outs.total),
              [t("Still out")]: count(outs.stillOut),
              [t("Lost units, estimated")]: count(outs.estimatedLoss.units),
              [t("Lost revenue, estimated")]: worth(outs.estimatedLoss),
              [t("With no basis for an estimate")]: count(outs.withoutEstimate),
            }}
          />
          <BarChart
            title={t("The costliest of the products listed")}
            xLabel={t("SKU")}
            yLabel={t("Lost units, estimated")}
            bars={costliest(outs.items)}
          />
          <Table
            rows={outs.items}
            empty={t("Nothing was out of stock in this period.")}
            columns={{
              ...sellerColumn(asked),
              [t("SKU")]: wide(skuLink),
              [t("Ran out")]: ({ startedAt }) =>
                startedAt ? dateTime(startedAt) : t("Before the history begins"),
              [t("Back in stock")]: ({ endedAt }) =>
                endedAt ? dateTime(endedAt) : <Badge tone="bad">{t("Still out")}</Badge>,
              [t("Out in this period")]: numeric(({ secondsInPeriod }) => duration(secondsInPeriod)),
              [t("Lost units, estimated")]: numeric(({ estimatedLoss }) =>
                estimatedLoss ? (
                  <TwoLines under={worth(estimatedLoss)}>{count(estimatedLoss.units)}</TwoLines>
                ) : (
                  t("No basis")
                ),
              ),
            }}
          />
          <Shortened list={outs} />
        </Card>
      )}
    </Loaded>
  );
}
