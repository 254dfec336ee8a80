import type { ReactNode } from "react";

import type { Seller } from "../api";
import { t } from "../language/text";
import { useAddress } from "../router";
import { Page } from "../ui/basics";
import { DayFilter, Tabs } from "../ui/fields";
import { Freshness } from "./freshness";
import { Oversells } from "./oversells";
import { Sales } from "./sales";
import { StockOuts } from "./stock-outs";

const TABS = [
  { tab: "", label: t("Sales"), Report: Sales },
  { tab: "stock-outs", label: t("Stock-outs"), Report: StockOuts },
  { tab: "oversells", label: t("Oversells"), Report: Oversells },
  { tab: "freshness", label: t("Freshness"), Report: Freshness },
];

export function ReportsPage({ seller }: { seller?: Seller }): ReactNode {
  const { tab, from, to } = useAddress().query;
  const Report = TABS.find((each) => each.tab === tab)?.Report ?? Sales;
  return (
    <Page
      title={seller ? t("Reports") : t("Fleet reports")}
      about={
        seller
          ? t("The last 30 days, unless you choose others. Days are those of {zone}.", {
              zone: seller.timeZone,
            })
          : t("The last 30 days, unless you choose others. Days are those of each seller’s time zone.")
      }
      actions={
        <>
          <DayFilter name="from" label={t("First day")} />
          <DayFilter name="to" label={t("Last day")} />
          <Tabs
            name="tab"
            label={t("Reports")}
            options={Object.fromEntries(TABS.map((each) => [each.tab, each.label]))}
          />
        </>
      }
    >
      <Report tenant={seller?.id} from={from} to={to} />
    </Page>
  );
}
