import type { ReactNode } from "react";

import { useMe, usePaged, type Seller } from "../api";
import { count, money, NONE } from "../format";
import { t } from "../language/text";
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
  const mayImport = useMe().may("content");
  const list = usePaged("GET /tenants/:tenant/product-summaries", {
    params: { tenant },
    query: { search: search || undefined },
  });
  return (
    <Page title={t("Products")} about={t("Open one to see why each marketplace shows what it does.")}>
      <Card
        title={t("Catalog")}
        actions={<SearchFilter name="search" label={t("Search SKU, title or barcode")} />}
      >
        <PagedTable
          list={list}
          keyOf={({ sku }) => sku}
          empty={
            search ? (
              t("No product matches.")
            ) : (
              <>
                {t("There are no products yet.")}{" "}
                {mayImport && <a href={sellerHref(tenant, "imports")}>{t("Import a file")}</a>}
              </>
            )
          }
          columns={{
            [t("SKU")]: ({ sku }) => <SkuLink tenant={tenant} sku={sku} />,
            [t("Title")]: wide(({ title, isBundle }) => (
              <>
                {title} {isBundle && <Badge>{t("Bundle")}</Badge>}
              </>
            )),
            [t("List price")]: numeric((row) => money(row.listPriceMinor, seller.currency)),
            [t("On hand")]: numeric((row) => (row.isBundle ? NONE : count(row.onHand))),
            [t("Reserved")]: numeric((row) => (row.isBundle ? NONE : count(row.reserved))),
            [t("Listings")]: numeric((row) => count(row.listings)),
          }}
        />
      </Card>
    </Page>
  );
}
