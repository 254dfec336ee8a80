import { minorDigits } from "@shelfsync/domain";
import { useMemo, type ReactNode } from "react";

import { useApi, type Item } from "../api";
import { count, money } from "../format";
import { t } from "../language/text";
import { marketplaceName } from "../marketplaces";
import { useAddress } from "../router";
import { Card, Empty, Loaded } from "../ui/basics";
import { SelectFilter, Tabs } from "../ui/fields";
import type { ProductProps } from "./identity";
import { StepChart, type Line } from "./step-chart";

type Point = Item<"GET /tenants/:tenant/timeline">;

const REFRESH_MS = 10_000;
const HOURS = [
  ["", t("Last 7 days")],
  ["1", t("Last hour")],
  ["24", t("Last 24 hours")],
  ["720", t("Last 30 days")],
  ["8760", t("Last year")],
] as const;

export function Timeline({ seller, product }: ProductProps): ReactNode {
  const { hours, chart } = useAddress().query;
  const fromMs = useMemo(() => Date.now() - (Number(hours) || 168) * 3_600_000, [hours]);
  const timeline = useApi(
    "GET /tenants/:tenant/timeline",
    { params: { tenant: seller.id }, query: { sku: product.sku, from: new Date(fromMs).toISOString() } },
    REFRESH_MS,
  );

  function lineOf(points: Point[]): Line & { currency?: string } {
    const [{ series, name, target }] = points as [Point];
    const plan = product.targets.find((each) => each.kind === series && each.account === name);
    const isOnly =
      plan &&
      !product.targets.some(
        (each) =>
          each.kind === series &&
          each.marketplace === plan.marketplace &&
          (each.account !== name || each.target !== target),
      );
    const currency =
      series === "list-price"
        ? seller.currency
        : series === "price"
          ? (plan?.currency ?? seller.currency)
          : undefined;
    const onMarketplace = isOnly ? marketplaceName(plan.marketplace) : `${name} ${target}`;
    return {
      label: {
        "on-hand": t("On hand in {name}", { name }),
        "list-price": t("List price"),
        stock: onMarketplace,
        price: onMarketplace,
      }[series],
      isSource: series === "on-hand" || series === "list-price",
      steps: points.map(({ at, value }) => ({ atMs: Date.parse(at), value })),
      currency,
    };
  }

  return (
    <Card
      title={t("Timeline")}
      actions={
        <>
          <Tabs name="chart" label={t("Chart")} options={{ "": t("Stock"), price: t("Price") }} />
          <SelectFilter name="hours" label={t("Period")} options={HOURS} />
        </>
      }
    >
      <Loaded query={timeline}>
        {({ items }) => {
          const points = items.filter(({ series }) => series.endsWith("price") === (chart === "price"));
          const lines = [
            ...Map.groupBy(points, ({ series, name, target }) => [series, name, target].join()).values(),
          ]
            .map(lineOf)
            .sort((a, b) => Number(b.isSource) - Number(a.isSource) || a.label.localeCompare(b.label));
          if (lines.length === 0) return <Empty>{t("Nothing is recorded yet.")}</Empty>;
          // Two currencies cannot share an axis.
          return [...Map.groupBy(lines, ({ currency }) => currency)].map(([currency, alike]) => (
            <StepChart
              key={currency ?? ""}
              lines={alike}
              fromMs={fromMs}
              untilMs={timeline.dataUpdatedAt}
              unit={currency ? 10 ** minorDigits(currency) : 1}
              format={(value) => (currency ? money(value, currency) : count(value))}
            />
          ));
        }}
      </Loaded>
    </Card>
  );
}
