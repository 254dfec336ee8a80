import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { LIVE_MS, useApi, useWarehouses, writeAll, type Explanation, type Seller } from "../api";
import { count, money, NONE, plural } from "../format";
import { DialogButton, FormDialog } from "../ui/actions";
import { Ago, Card, Empty, Figures, Loaded, Page } from "../ui/basics";
import { Input, Select } from "../ui/fields";
import { confirm } from "../ui/overlays";
import { numeric, Table, wide } from "../ui/table";
import { ValuesForm } from "../ui/values-form";
import { Records } from "./history";
import { Rename, SetParts, type ProductProps } from "./identity";
import { ListingChains } from "./listing-chains";
import { SkuLink } from "./products-page";
import { Tags } from "./tags";
import { Timeline } from "./timeline";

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
            <Tags seller={seller} sku={sku} />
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
    levels.length === 0 ? NONE : count(sumBy(levels, (level) => level[field]));
  return { "On hand": sum("onHand"), Reserved: sum("reserved"), Available: sum("available") };
}

function Stock({ seller, product: { levels, parts, reservations } }: ProductProps): ReactNode {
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
          empty="No warehouse has a figure for it."
          columns={{
            Warehouse: wide((row) => (
              <>
                {row.warehouse}
                {parts.length > 0 && <>: {part(row.sku)}</>}
              </>
            )),
            "On hand": numeric((row) => count(row.onHand)),
            Reserved: numeric((row) => count(row.reserved)),
            Counted: numeric((row) => (row.countedAt ? <Ago at={row.countedAt} /> : NONE)),
          }}
        />
      </Card>
      <Card title="Reservations">
        <Table
          rows={reservations}
          empty="No order is keeping units."
          columns={{
            Order: wide((row) => row.orderId),
            Account: (row) => row.account,
            Warehouse: (row) => row.warehouse,
            Units: numeric((row) => count(row.quantity)),
          }}
        />
      </Card>
    </div>
  );
}

function SetStock({ seller, product }: ProductProps): ReactNode {
  const warehouses = useWarehouses(seller.id).data?.items ?? [];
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
        const [verdict] = await writeAll("PATCH /tenants/:tenant/stock", { tenant: seller.id }, [figure]);
        return `${count(figure.onHand)} on hand in ${figure.warehouse}. ${verdict?.detail ?? ""}`.trim();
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

const PRICES = [
  { name: "listPriceMinor", label: "List price", kind: "money", hint: "Before each account's markup" },
  { name: "costMinor", label: "Cost", kind: "money", blank: "None", hint: "A price under it is held" },
] as const;

function SetPrice({ seller: { id: tenant, currency }, product }: ProductProps): ReactNode {
  async function save(change: Partial<Pick<Explanation, "listPriceMinor" | "costMinor">>): Promise<string> {
    await confirm({
      title: "Save these changes?",
      yes: "Save changes",
      body: (
        <>
          <Table
            rows={PRICES.filter(({ name }) => name in change)}
            columns={{
              What: ({ label }) => label,
              From: numeric(({ name }) => money(product[name], currency)),
              To: numeric(({ name }) => <strong>{money(change[name], currency)}</strong>),
            }}
          />
          <p>Live listings follow at once, unless a guard holds the price.</p>
        </>
      ),
    });
    await writeAll("PATCH /tenants/:tenant/products", { tenant }, [{ sku: product.sku, ...change }]);
    return "Saved.";
  }
  return (
    <DialogButton label="Change price" title={`Price of ${product.sku}`}>
      <ValuesForm figures={PRICES} values={product} currency={currency} save={save} />
    </DialogButton>
  );
}
