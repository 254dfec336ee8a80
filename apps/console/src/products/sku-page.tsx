import type { ReactNode } from "react";

import { allDone, call, LIVE_MS, useApi, type Reply, type Seller } from "../api";
import { count, money, NONE, plural } from "../format";
import { FormDialog, Opener } from "../ui/actions";
import { Ago, Card, Empty, Figures, Loaded, Page } from "../ui/basics";
import { Input, Select } from "../ui/fields";
import { Table } from "../ui/table";
import { ValuesForm } from "../ui/values-form";
import { Records } from "./history";
import { Rename, SetParts } from "./identity";
import { ListingChains } from "./listing-chains";
import { SkuLink } from "./products-page";
import { Timeline } from "./timeline";

export type Explanation = Reply<"GET /tenants/:tenant/explain">;
interface Props {
  readonly seller: Seller;
  readonly product: Explanation;
}

export function SkuPage({ seller, sku }: { seller: Seller; sku: string }): ReactNode {
  const explained = useApi(
    "GET /tenants/:tenant/explain",
    { params: { tenant: seller.id }, query: { sku } },
    LIVE_MS,
  );
  const { data } = explained;
  return (
    <Page
      title={data?.title ? data.title : sku}
      about={`SKU ${sku} · ${seller.name}`}
      actions={
        data && (
          <>
            {data.parts.length === 0 && <SetStock seller={seller} product={data} />}
            <SetPrice seller={seller} product={data} />
            <SetParts seller={seller} product={data} />
            <Rename seller={seller} product={data} />
          </>
        )
      }
    >
      <Loaded query={explained}>
        {(product) => (
          <>
            <Figures
              of={{
                ...stockFigures(product),
                "List price": money(product.listPriceMinor, seller.currency),
                Cost: money(product.costMinor, seller.currency),
              }}
            />
            <Timeline seller={seller} product={product} />
            <Card
              title="Why it shows that"
              about="From the catalog, through the rules, to what each marketplace confirmed."
            >
              {product.listings.length === 0 && (
                <Empty>It is not linked to an offer on any marketplace.</Empty>
              )}
              {product.listings.map((listing) => (
                <ListingChains
                  key={`${listing.account}/${listing.offerId}`}
                  seller={seller}
                  listing={listing}
                  targets={product.targets}
                />
              ))}
            </Card>
            <Stock seller={seller} product={product} />
            <Records seller={seller} sku={sku} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function stockFigures({ parts, levels }: Explanation): Record<string, string> {
  if (parts.length > 0) return { "Bundle of": plural(parts.length, "part") };
  const sum = (field: "onHand" | "reserved" | "available"): string =>
    levels.length === 0 ? NONE : count(levels.reduce((total, level) => total + level[field], 0));
  return { "On hand": sum("onHand"), Reserved: sum("reserved"), Available: sum("available") };
}

function Stock({ seller, product: { levels, parts, reservations } }: Props): ReactNode {
  const part = (sku: string): ReactNode => (
    <>
      {parts.find((each) => each.sku === sku)?.unitsPerItem} × <SkuLink tenant={seller.id} sku={sku} />
    </>
  );
  return (
    <div className="halves">
      <Card title="Warehouses">
        <Table
          rows={levels}
          keyOf={({ sku, warehouse }) => `${sku}/${warehouse}`}
          empty="No warehouse has a figure for it."
          columns={[
            {
              head: "Warehouse",
              kind: "wide",
              cell: (row) => (
                <>
                  {row.warehouse}
                  {parts.length > 0 && <>: {part(row.sku)}</>}
                </>
              ),
            },
            { head: "On hand", kind: "number", cell: (row) => count(row.onHand) },
            { head: "Reserved", kind: "number", cell: (row) => count(row.reserved) },
            {
              head: "Counted",
              kind: "number",
              cell: (row) => (row.countedAt ? <Ago at={row.countedAt} /> : NONE),
            },
          ]}
        />
      </Card>
      <Card title="Reservations">
        <Table
          rows={reservations}
          keyOf={(row) => reservations.indexOf(row)}
          empty="No order is keeping units."
          columns={[
            { head: "Order", kind: "wide", cell: (row) => row.orderId },
            { head: "Account", cell: (row) => row.account },
            { head: "Warehouse", cell: (row) => row.warehouse },
            { head: "Units", kind: "number", cell: (row) => count(row.quantity) },
          ]}
        />
      </Card>
    </div>
  );
}

function SetStock({ seller, product }: Props): ReactNode {
  const params = { tenant: seller.id };
  const warehouses =
    useApi("GET /tenants/:tenant/warehouses", { params, query: { limit: 1000 } }, false).data?.items ?? [];
  const onHandIn = (id: string): string =>
    count(product.levels.find(({ warehouse }) => warehouse === id)?.onHand);
  return (
    <FormDialog
      label="Set stock"
      submit="Set stock"
      run={async (entries) => {
        const figure = {
          sku: product.sku,
          warehouse: entries.text("warehouse"),
          onHand: entries.whole("onHand"),
        };
        const reply = await call("PATCH /tenants/:tenant/stock", { params, body: { items: [figure] } });
        allDone(reply);
        return `${count(figure.onHand)} on hand in ${figure.warehouse}. ${reply.verdicts[0]?.detail ?? ""}`.trim();
      }}
    >
      <Input
        label="On hand"
        name="onHand"
        inputMode="numeric"
        required
        hint="With the units that open orders reserve. It goes to live listings at once."
      />
      <Select
        label="Warehouse"
        name="warehouse"
        required
        options={warehouses.map(({ id }) => [id, `${id} (now ${onHandIn(id)})`])}
      />
    </FormDialog>
  );
}

function SetPrice({ seller, product }: Props): ReactNode {
  return (
    <Opener label="Change price" title={`Price of ${product.sku}`}>
      {(close) => (
        <ValuesForm
          figures={[
            {
              name: "listPriceMinor",
              label: "List price",
              kind: "money",
              hint: "Before each account's markup",
            },
            {
              name: "costMinor",
              label: "Cost",
              kind: "money",
              blank: "None",
              hint: "A price under it is held",
            },
          ]}
          values={product}
          currency={seller.currency}
          effect="Live listings follow at once, unless a guard holds the price."
          save={(change) =>
            call("PATCH /tenants/:tenant/products", {
              params: { tenant: seller.id },
              body: { items: [{ sku: product.sku, ...change }] },
            }).then(allDone)
          }
          onDone={close}
        />
      )}
    </Opener>
  );
}
