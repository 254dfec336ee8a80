import {
  ChartColumn,
  FileCode,
  FileUp,
  History,
  ListChecks,
  Package,
  Percent,
  RefreshCw,
  Settings,
  ShoppingCart,
  SlidersHorizontal,
  Store,
  Truck,
  type LucideIcon,
} from "lucide-react";
import { useEffect, type ReactNode } from "react";

import { useApi, useMe, type Seller } from "../api";
import { AccountPage } from "../fleet/account-page";
import { AccountsPage } from "../fleet/accounts-page";
import { FleetPage } from "../fleet/fleet-page";
import { ImportsPage } from "../imports/imports-page";
import { GroupPage } from "../inbox/group-page";
import { InboxPage } from "../inbox/inbox-page";
import { t } from "../language/text";
import { NewSellerPage } from "../onboarding/new-seller-page";
import { OnboardingPage } from "../onboarding/onboarding-page";
import { OrdersPage } from "../orders/orders-page";
import { ToShipPage } from "../packing/to-ship-page";
import { KeysPage } from "../people/keys-page";
import { PeoplePage } from "../people/people-page";
import { OVERSEEING, type Needs } from "../permissions";
import { HistoryPage } from "../products/history";
import { ProductsPage } from "../products/products-page";
import { SkuPage } from "../products/sku-page";
import { ReportsPage } from "../reports/reports-page";
import { sellerHref, useAddress } from "../router";
import { RulesFilePage } from "../rules-file/rules-file-page";
import { HolidayNotice } from "../rules/holidays";
import { PromotionsPage } from "../rules/promotions-page";
import { RulesPage } from "../rules/rules-page";
import { SettingsPage } from "../settings/settings-page";
import { SourcePage } from "../sources/source-page";
import { SourcesPage } from "../sources/sources-page";
import { Loaded, Page } from "../ui/basics";

interface SellerPageEntry {
  readonly path: string;
  readonly label: string;
  readonly icon: LucideIcon;
  readonly Content: (props: { seller: Seller }) => ReactNode;
  /** To be in the sidebar. */
  readonly needs: Needs;
}

export const SELLER_PAGES: readonly SellerPageEntry[] = [
  { path: "", label: t("Accounts"), icon: Store, Content: AccountsPage, needs: OVERSEEING },
  { path: "products", label: t("Products"), icon: Package, Content: ProductsPage, needs: {} },
  { path: "to-ship", label: t("To ship"), icon: Truck, Content: ToShipPage, needs: "orders" },
  { path: "orders", label: t("Orders"), icon: ShoppingCart, Content: OrdersPage, needs: "orders" },
  { path: "reports", label: t("Reports"), icon: ChartColumn, Content: ReportsPage, needs: "reports" },
  {
    path: "rules",
    label: t("Rules"),
    icon: SlidersHorizontal,
    Content: RulesPage,
    needs: { oneOf: ["prices", "settings"] },
  },
  { path: "rules-file", label: t("Rules file"), icon: FileCode, Content: RulesFilePage, needs: "settings" },
  { path: "promotions", label: t("Promotions"), icon: Percent, Content: PromotionsPage, needs: "prices" },
  {
    path: "imports",
    label: t("Imports"),
    icon: FileUp,
    Content: ImportsPage,
    needs: { oneOf: ["prices", "content"] },
  },
  { path: "sources", label: t("Sources"), icon: RefreshCw, Content: SourcesPage, needs: "settings" },
  { path: "history", label: t("History"), icon: History, Content: HistoryPage, needs: OVERSEEING },
  {
    path: "onboarding",
    label: t("Onboarding"),
    icon: ListChecks,
    Content: OnboardingPage,
    needs: "settings",
  },
  { path: "settings", label: t("Settings"), icon: Settings, Content: SettingsPage, needs: "settings" },
];

const NOT_FOUND = <Page title={t("There is no such page")} about={<a href="#/">{t("Go to the fleet")}</a>} />;

export function CurrentPage(): ReactNode {
  const [section, tenant, page = "", id] = useAddress().path;
  const me = useMe();
  const homeOf = section === undefined ? me.tenant : section === "sellers" && !page && tenant;
  const first = me.has("orders") ? "to-ship" : me.has("reports") ? "reports" : "products";
  if (homeOf && !me.has(OVERSEEING)) return <GoTo href={sellerHref(homeOf, first)} />;
  switch (section) {
    case undefined:
      return <FleetPage />;
    case "inbox":
      return tenant ? <GroupPage tenant={tenant} cause={page} /> : <InboxPage />;
    case "reports":
      return <ReportsPage />;
    case "rules-file":
      return <RulesFilePage />;
    case "people":
      return <PeoplePage />;
    case "keys":
      return <KeysPage />;
    case "new-seller":
      return <NewSellerPage />;
    case "sellers":
      return tenant ? <SellerPage {...{ tenant, page, id }} /> : NOT_FOUND;
    default:
      return NOT_FOUND;
  }
}

function GoTo({ href }: { href: string }): ReactNode {
  useEffect(() => location.replace(href), [href]);
  return null;
}

function SellerPage({ tenant, page, id }: { tenant: string; page: string; id?: string }): ReactNode {
  const query = useApi("GET /tenants/:tenant", { params: { tenant } }, false);
  const Content = SELLER_PAGES.find(({ path }) => path === page)?.Content;
  const show = (seller: Seller): ReactNode => {
    if (page === "products" && id) return <SkuPage seller={seller} sku={id} />;
    if (page === "accounts" && id) return <AccountPage seller={seller} id={id} />;
    if (page === "sources" && id) return <SourcePage seller={seller} id={id} />;
    return Content ? <Content seller={seller} /> : NOT_FOUND;
  };
  return (
    <Loaded query={query}>
      {(seller) => (
        <>
          <HolidayNotice seller={seller} />
          {show(seller)}
        </>
      )}
    </Loaded>
  );
}
