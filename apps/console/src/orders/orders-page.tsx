import { sumBy, uniq } from "es-toolkit";
import type { ReactNode } from "react";

import { useAccounts, usePaged, type Item, type Seller } from "../api";
import { count, dateTime, money, NONE, words } from "../format";
import { t } from "../language/text";
import { SkuLink } from "../products/products-page";
import { hrefWith, useAddress } from "../router";
import { Badge, Card, Page, Status, TwoLines } from "../ui/basics";
import { SearchFilter, SelectFilter, Tabs } from "../ui/fields";
import { numeric, PagedTable, wide } from "../ui/table";
import { hrefOfSubject, Requests } from "./requests";
import { Returns } from "./returns";
import { EnterReturn, EnterSale } from "./sales";

type Order = Item<"GET /tenants/:tenant/orders">;

const FILTERS = [
  ["", t("All orders"), {}],
  ["active", t("Active"), { status: "active" }],
  ["delivered", t("Delivered"), { status: "delivered" }],
  ["cancelled", t("Cancelled // orders"), { status: "cancelled" }],
  ["oversold", t("Oversold"), { oversold: true }],
  ["parked", t("Matching no product"), { parked: true }],
  ["unbooked", t("Not booked by the ERP"), { unacknowledged: "order" }],
] as const;

export function OrdersPage({ seller }: { seller: Seller }): ReactNode {
  const { tab, account } = useAddress().query;
  const isOrders = tab !== "returns" && tab !== "requests";
  const accounts = useAccounts(seller.id).data?.items ?? [];
  return (
    <Page
      title={t("Orders")}
      about={t("They come in under every mode and control. Nothing about the buyer is kept.")}
      actions={
        <>
          <EnterSale seller={seller} />
          <Tabs
            name="tab"
            label={t("Orders, returns or requests")}
            options={{ "": t("Orders"), returns: t("Returns"), requests: t("Requests") }}
          />
        </>
      }
    >
      <Card
        title={t("Newest first")}
        actions={
          <>
            <SelectFilter
              name="account"
              label={t("Account")}
              options={[
                ["", t("Every account")],
                ...uniq([...accounts.map(({ id }) => id), ...(account ? [account] : [])]),
              ]}
            />
            {isOrders && (
              <SelectFilter
                name="only"
                label={t("Show")}
                options={FILTERS.map(([value, label]) => [value, label])}
              />
            )}
            {isOrders && <SearchFilter name="sku" label={t("Exact SKU")} />}
          </>
        }
      >
        {isOrders && <Orders tenant={seller.id} />}
        {tab === "returns" && <Returns seller={seller} />}
        {tab === "requests" && <Requests tenant={seller.id} />}
      </Card>
    </Page>
  );
}

function totalOf({ lines }: Order): string {
  const currency = lines[0]?.currency;
  if (lines.some((line) => line.unitPriceMinor === null || line.currency !== currency)) return NONE;
  const totalMinor = sumBy(lines, (line) => (line.unitPriceMinor ?? 0) * line.orderedQuantity);
  return money(totalMinor, currency);
}

function Orders({ tenant }: { tenant: string }): ReactNode {
  const { account, only, sku } = useAddress().query;
  const list = usePaged("GET /tenants/:tenant/orders", {
    params: { tenant },
    query: { account, sku, ...FILTERS.find(([value]) => value === only)?.[2] },
  });
  const accounts = useAccounts(tenant).data?.items;
  const isFromElsewhere = (order: Order): boolean =>
    accounts?.every(({ id }) => id !== order.account) === true;
  const stage = (order: Order): ReactNode =>
    order.status === "active" && order.lines.some((line) => line.openQuantity > 0) ? (
      <TwoLines
        under={
          order.shipByIsEstimate
            ? t("by {time}, estimate", { time: dateTime(order.shipBy) })
            : t("by {time}", { time: dateTime(order.shipBy) })
        }
      >
        <a href={hrefOfSubject(tenant, { ...order, action: "ship" })}>{words(order.stage ?? "to-pack")}</a>{" "}
        {order.cancellationRequested && <Badge tone="warn">{t("Buyer asks to cancel")}</Badge>}
      </TwoLines>
    ) : (
      NONE
    );
  const items = ({ lines }: Order): ReactNode =>
    lines.map((line) => (
      <div key={line.lineId}>
        {count(line.orderedQuantity)} ×{" "}
        {line.sku ? (
          <SkuLink tenant={tenant} sku={line.sku} />
        ) : (
          <>
            {t("offer {offerId}", { offerId: line.offerId })}{" "}
            <Badge tone="warn">{t("Matches no product")}</Badge>
          </>
        )}{" "}
        {line.oversoldQuantity > 0 && line.openQuantity > 0 && (
          <Badge tone="bad">
            {t("Oversold by {oversoldQuantity}", { oversoldQuantity: line.oversoldQuantity })}
          </Badge>
        )}
      </div>
    ));

  return (
    <PagedTable
      list={list}
      keyOf={(row) => `${row.account} ${row.orderId}`}
      empty={(account ?? only ?? sku) ? t("No order matches.") : t("No order has come in yet.")}
      columns={{
        [t("Order")]: (row) => (
          <TwoLines under={<a href={hrefWith({ account: row.account })}>{row.account}</a>}>
            {row.orderId}
          </TwoLines>
        ),
        [t("Items")]: wide(items),
        [t("Status")]: (row) => (
          <TwoLines under={row.vendorStatus}>
            <Status is={row.status} />
          </TwoLines>
        ),
        [t("Stage")]: stage,
        [t("To ship")]: numeric(({ lines }) => count(sumBy(lines, (line) => line.openQuantity))),
        [t("Shipped // units")]: numeric(({ lines }) => count(sumBy(lines, (line) => line.shippedQuantity))),
        [t("Ordered for")]: numeric(totalOf),
        [t("Placed")]: (row) => dateTime(row.placedAt),
        Actions: (row) => isFromElsewhere(row) && <EnterReturn tenant={tenant} order={row} />,
      }}
    />
  );
}
