import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { useAccounts, usePaged, type Item, type Seller } from "../api";
import { count, dateTime, money, NONE } from "../format";
import { SkuLink } from "../products/products-page";
import { useAddress } from "../router";
import { Badge, Card, Page, Status, TwoLines } from "../ui/basics";
import { SearchFilter, SelectFilter, Tabs } from "../ui/fields";
import { numeric, PagedTable, wide } from "../ui/table";
import { Returns } from "./returns";

type Order = Item<"GET /tenants/:tenant/orders">;

const FILTERS = [
  ["", "All orders", {}],
  ["active", "Active", { status: "active" }],
  ["delivered", "Delivered", { status: "delivered" }],
  ["cancelled", "Cancelled", { status: "cancelled" }],
  ["oversold", "Oversold", { oversold: true }],
  ["parked", "Matching no product", { parked: true }],
  ["unbooked", "Not booked by the ERP", { unacknowledged: "order" }],
] as const;

export function OrdersPage({ seller }: { seller: Seller }): ReactNode {
  const isReturns = useAddress().query.tab === "returns";
  const accounts = useAccounts(seller.id).data?.items ?? [];
  return (
    <Page
      title="Orders"
      about="They come in under every mode and control. Nothing about the buyer is kept."
      actions={<Tabs name="tab" label="Orders or returns" options={{ "": "Orders", returns: "Returns" }} />}
    >
      <Card
        title="Newest first"
        actions={
          <>
            <SelectFilter
              name="account"
              label="Account"
              options={[["", "Every account"], ...accounts.map(({ id }) => id)]}
            />
            {!isReturns && (
              <SelectFilter
                name="only"
                label="Show"
                options={FILTERS.map(([value, label]) => [value, label])}
              />
            )}
            {!isReturns && <SearchFilter name="sku" label="Exact SKU" />}
          </>
        }
      >
        {isReturns ? <Returns seller={seller} /> : <Orders tenant={seller.id} />}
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
  const items = ({ lines }: Order): ReactNode =>
    lines.map((line) => (
      <div key={line.lineId}>
        {count(line.orderedQuantity)} ×{" "}
        {line.sku ? (
          <SkuLink tenant={tenant} sku={line.sku} />
        ) : (
          <>
            offer {line.offerId} <Badge tone="warn">Matches no product</Badge>
          </>
        )}{" "}
        {line.oversoldQuantity > 0 && line.openQuantity > 0 && (
          <Badge tone="bad">Oversold by {line.oversoldQuantity}</Badge>
        )}
      </div>
    ));

  return (
    <PagedTable
      list={list}
      empty={(account ?? only ?? sku) ? "No order matches." : "No order has come in yet."}
      columns={{
        Order: (row) => <TwoLines under={row.account}>{row.orderId}</TwoLines>,
        Items: wide(items),
        Status: (row) => (
          <>
            <Status is={row.status} /> <small>{row.vendorStatus}</small>
          </>
        ),
        "To ship": numeric(({ lines }) => count(sumBy(lines, (line) => line.openQuantity))),
        Shipped: numeric(({ lines }) => count(sumBy(lines, (line) => line.shippedQuantity))),
        "Ordered for": numeric(totalOf),
        Placed: (row) => dateTime(row.placedAt),
      }}
    />
  );
}
