import { minorDigits } from "@shelfsync/domain";
import { range, sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import type { Reply } from "../api";
import { count, money } from "../format";
import { t } from "../language/text";
import { marketplaceName } from "../marketplaces";
import { useAddress } from "../router";
import { Badge, Card, Empty, Figures, Loaded, TwoLines } from "../ui/basics";
import { SelectFilter } from "../ui/fields";
import { numeric, Table, wide, type Columns } from "../ui/table";
import { BarChart } from "./bar-chart";
import {
  CsvButton,
  dayName,
  periodName,
  sellerColumn,
  Shortened,
  skuLink,
  useReport,
  type Asked,
} from "./shared";

type Report = Reply<"GET /reports/sales">;
type Sum = Report["totals"][number];

const DAY_MS = 86_400_000;
const FEW_DAYS_LEFT = 7;
const NO_SALES = t("Nothing was sold in this period.");

const sumColumns = <Row extends Sum>(): Columns<Row> => ({
  [t("Units sold")]: numeric(({ units }) => count(units)),
  [t("Revenue")]: numeric(({ revenueMinor, currency, unpricedUnits }) => (
    <TwoLines under={unpricedUnits > 0 && t("{n, number} with no price", { n: unpricedUnits })}>
      {money(revenueMinor, currency)}
    </TwoLines>
  )),
  [t("Units cancelled")]: numeric(({ cancelledUnits }) => count(cancelledUnits)),
  [t("Units returned")]: numeric(({ returnedUnits }) => count(returnedUnits)),
});

export function Sales(asked: Asked): ReactNode {
  return (
    <Loaded query={useReport("sales", asked)}>
      {(sales) => (
        <>
          <ByDay sales={sales} asked={asked} />
          <Card
            title={t("By marketplace")}
            actions={<CsvButton name="sales" query={{ ...asked, by: "marketplace" }} />}
          >
            <Table
              rows={sales.byMarketplace}
              empty={NO_SALES}
              columns={{
                [t("Marketplace")]: wide(({ marketplace }) =>
                  marketplace ? marketplaceName(marketplace) : t("Own channels"),
                ),
                ...sumColumns(),
              }}
            />
          </Card>
          <Card
            title={t("By product")}
            about={t(
              "Days left are today’s stock at the rate of the last 30 days, counting only the days in stock.",
            )}
            actions={<CsvButton name="sales" query={{ ...asked, by: "sku" }} />}
          >
            <Table
              rows={sales.bySku.items}
              empty={NO_SALES}
              columns={{
                ...sellerColumn(asked),
                [t("SKU")]: wide(({ tenant, sku }) =>
                  sku === null ? t("Matching no product") : skuLink({ tenant, sku }),
                ),
                ...sumColumns(),
                [t("Available now")]: numeric(({ available }) => count(available)),
                [t("Days left")]: numeric(({ daysLeft }) =>
                  daysLeft !== null && daysLeft < FEW_DAYS_LEFT ? (
                    <Badge tone={daysLeft === 0 ? "bad" : "warn"}>{count(daysLeft)}</Badge>
                  ) : (
                    count(daysLeft)
                  ),
                ),
              }}
            />
            <Shortened list={sales.bySku} />
          </Card>
        </>
      )}
    </Loaded>
  );
}

function ByDay({ sales, asked }: { sales: Report; asked: Asked }): ReactNode {
  const { totals, byDay } = sales;
  const { measure } = useAddress().query;
  const currency = totals.find((total) => total.currency === measure)?.currency;
  const revenueIn = (code: string): string => t("Revenue in {currency}", { currency: code });
  const bars = range(Date.parse(sales.from), Date.parse(sales.to) + 1, DAY_MS).map((atMs) => {
    const day = new Date(atMs).toISOString().slice(0, 10);
    const sums = byDay.filter((sum) => sum.day === day);
    const units = sumBy(sums, (sum) => sum.units);
    if (!currency) return { label: dayName(day), value: units, text: count(units) };
    const revenueMinor = sums.find((sum) => sum.currency === currency)?.revenueMinor ?? 0;
    return {
      label: dayName(day),
      value: revenueMinor / 10 ** minorDigits(currency),
      text: money(revenueMinor, currency),
    };
  });
  const measured = currency ? revenueIn(currency) : t("Units sold");
  return (
    <Card
      title={t("By day")}
      about={periodName(sales)}
      actions={
        <>
          <SelectFilter
            name="measure"
            label={t("What the chart shows")}
            options={[
              ["", t("Units sold")],
              ...totals.map((total) => [total.currency, revenueIn(total.currency)] as const),
            ]}
          />
          <CsvButton name="sales" query={{ ...asked, by: "day" }} />
        </>
      }
    >
      <Figures
        of={{
          [t("Units sold")]: count(sumBy(totals, ({ units }) => units)),
          ...Object.fromEntries(
            totals.map((total) => [revenueIn(total.currency), money(total.revenueMinor, total.currency)]),
          ),
          [t("Units cancelled")]: count(sumBy(totals, ({ cancelledUnits }) => cancelledUnits)),
          [t("Units returned")]: count(sumBy(totals, ({ returnedUnits }) => returnedUnits)),
        }}
      />
      {totals.length === 0 ? (
        <Empty>{NO_SALES}</Empty>
      ) : (
        <BarChart title={measured} xLabel={t("Day of the order")} yLabel="" bars={bars} />
      )}
    </Card>
  );
}
