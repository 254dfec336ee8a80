import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { LIVE_MS, useApi, useWarehouses, writeAll, type Explanation, type Seller } from "../api";
import { count, money, NONE } from "../format";
import { t } from "../language/text";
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
      about={t("SKU {sku} · {name}", { sku, name: seller.name })}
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
                [t("List price")]: money(product.listPriceMinor, seller.currency),
                [t("Cost")]: money(product.costMinor, seller.currency),
              }}
            />
            <Timeline seller={seller} product={product} />
            <Card
              title={t("Why it shows that")}
              about={t("From the catalog, through the rules, to what each marketplace confirmed.")}
            >
              {product.listings.length === 0 && (
                <Empty>{t("It is not linked to an offer on any marketplace.")}</Empty>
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
  if (parts.length > 0)
    return { [t("Bundle of")]: t("{n, plural, one {# part} other {# parts}}", { n: parts.length }) };
  const sum = (field: "onHand" | "reserved" | "available"): string =>
    levels.length === 0 ? NONE : count(sumBy(levels, (level) => level[field]));
  return {
    [t("On hand")]: sum("onHand"),
    [t("Reserved")]: sum("reserved"),
    [t("Available")]: sum("available"),
  };
}

function Stock({ seller, product: { levels, parts, reservations } }: ProductProps): ReactNode {
  const part = (sku: string): ReactNode => (
    <>
      {parts.find((each) => each.sku === sku)?.unitsPerItem} × <SkuLink tenant={seller.id} sku={sku} />
    </>
  );
  return (
    <div className="halves">
      <Card title={t("Warehouses")}>
        <Table
          rows={levels}
          empty={t("No warehouse has a figure for it.")}
          columns={{
            [t("Warehouse")]: wide((row) => (
              <>
                {row.warehouse}
                {parts.length > 0 && <>: {part(row.sku)}</>}
              </>
            )),
            [t("On hand")]: numeric((row) => count(row.onHand)),
            [t("Reserved")]: numeric((row) => count(row.reserved)),
            [t("Counted")]: numeric((row) => (row.countedAt ? <Ago at={row.countedAt} /> : NONE)),
          }}
        />
      </Card>
      <Card title={t("Reservations")}>
        <Table
          rows={reservations}
          empty={t("No order is keeping units.")}
          columns={{
            [t("Order")]: wide((row) => row.orderId),
            [t("Account")]: (row) => row.account,
            [t("Warehouse")]: (row) => row.warehouse,
            [t("Units")]: numeric((row) => count(row.quantity)),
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
      needs="stock"
      label={t("Set stock")}
      submit={t("Set stock")}
      run={async (entries) => {
        const figure = {
          sku: product.sku,
          warehouse: entries.text("warehouse"),
          onHand: entries.whole("onHand"),
        };
        const [verdict] = await writeAll("PATCH /tenants/:tenant/stock", { tenant: seller.id }, [figure]);
        return t("{onHand, number} on hand in {warehouse}. {detail}", {
          onHand: figure.onHand,
          warehouse: figure.warehouse,
          detail: verdict?.detail ?? "",
        }).trim();
      }}
    >
      <Input
        label={t("On hand")}
        name="onHand"
        inputMode="numeric"
        required
        hint={t("With the units that open orders reserve. It goes to live listings at once.")}
      />
      <Select
        label={t("Warehouse")}
        name="warehouse"
        required
        options={warehouses.map(({ id }) => [id, t("{id} (now {onHand})", { id, onHand: onHandIn(id) })])}
      />
    </FormDialog>
  );
}

const PRICES = [
  {
    name: "listPriceMinor",
    needs: "prices",
    label: t("List price"),
    kind: "money",
    hint: t("Before each account's markup"),
  },
  {
    name: "costMinor",
    needs: "prices",
    label: t("Cost"),
    kind: "money",
    blank: t("None"),
    hint: t("A price under it is held"),
  },
] as const;

function SetPrice({ seller: { id: tenant, currency }, product }: ProductProps): ReactNode {
  async function save(change: Partial<Pick<Explanation, "listPriceMinor" | "costMinor">>): Promise<string> {
    await confirm({
      title: t("Save these changes?"),
      yes: t("Save changes"),
      body: (
        <>
          <Table
            rows={PRICES.filter(({ name }) => name in change)}
            columns={{
              [t("What")]: ({ label }) => label,
              [t("From // the old value")]: numeric(({ name }) => money(product[name], currency)),
              [t("To // the new value")]: numeric(({ name }) => (
                <strong>{money(change[name], currency)}</strong>
              )),
            }}
          />
          <p>{t("Live listings follow at once, unless a guard holds the price.")}</p>
        </>
      ),
    });
    await writeAll("PATCH /tenants/:tenant/products", { tenant }, [{ sku: product.sku, ...change }]);
    return t("Saved.");
  }
  return (
    <DialogButton needs="prices" label={t("Change price")} title={t("Price of {sku}", { sku: product.sku })}>
      <ValuesForm figures={PRICES} values={product} currency={currency} save={save} />
    </DialogButton>
  );
}
