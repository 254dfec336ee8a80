import type { ReactNode } from "react";

import { usePaged, type Seller } from "../api";
import { count, money, NONE } from "../format";
import { sellerHref, useAddress } from "../router";
import { Badge, Card, Page } from "../ui/basics";
import { SearchFilter } from "../ui/fields";
import { numeric, PagedTable, wide } from "../ui/table";

export function SkuLink({ tenant, sku }: { tenant: string; sku: string | null }): ReactNode {
  return sku ? <a href={sellerHref(tenant, "products", sku)}>{sku}</a> : NONE;
}

export function ProductsPage({ seller }: { seller: Seller }): ReactNode {
  const tenant = seller.id;
  const search = useAddress().query.search?.trim() ?? "";
  const list = usePaged("GET /tenants/:tenant/product-summaries", {
    params: { tenant },
    query: { search: search || undefined },
  });
  return (
    <Page title="Products" about="Open one to see why each marketplace shows what it does.">
      <Card title="Catalog" actions={<SearchFilter name="search" label="Search SKU, title or barcode" />}>
        <PagedTable
          list={list}
          keyOf={({ sku }) => sku}
          empty={
            search ? (
              "No product matches."
            ) : (
              <>
                There are no products yet. <a href={sellerHref(tenant, "imports")}>Import a file</a>
              </>
            )
          }
          columns={{
            SKU: ({ sku }) => <SkuLink tenant={tenant} sku={sku} />,
            Title: wide(({ title, isBundle }) => (
              <>
                {title} {isBundle && <Badge>Bundle</Badge>}
              </>
            )),
            "List price": numeric((row) => money(row.listPriceMinor, seller.currency)),
            "On hand": numeric((row) => (row.isBundle ? NONE : count(row.onHand))),
            Reserved: numeric((row) => (row.isBundle ? NONE : count(row.reserved))),
            Listings: numeric((row) => count(row.listings)),
          }}
        />
      </Card>
    </Page>
  );
}
