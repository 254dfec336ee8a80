import {
  bulkReply,
  formerSkuTable,
  productRename,
  productSearch,
  productTable,
  renameProducts,
} from "@shelfsync/catalog";
import { requireProductFields, seesCosts } from "@shelfsync/context";

import { bulkOf } from "../http/bulk-body";
import { byContent } from "../http/needs";
import { route } from "../http/route";
import { tableRoutes } from "./table-routes";

const [listFormerSkus, , deleteFormerSkus] = tableRoutes("former-skus", formerSkuTable, {
  set: "content",
  remove: "content",
});

export const productRoutes = [
  ...tableRoutes("products", productTable, {
    set: byContent("prices", "content"),
    remove: "content",
    check: (caller, items, sql, tenantId) =>
      requireProductFields(sql, caller, tenantId, items as { sku: string }[]),
    show: (caller, row) => (seesCosts(caller) ? row : { ...row, costMinor: null }),
  }),
  route("GET /tenants/:tenant/product-summaries", {
    summary: "Find products, with their stock over all warehouses",
    needs: "any-key",
    query: productSearch.query,
    reply: productSearch.reply,
    handle: ({ database, params, query }) => productSearch.read(database, params.tenant, query),
  }),
  route("POST /tenants/:tenant/products/rename", {
    summary: "Give products other SKUs. They keep their stock, orders, listings, bundles, rules and history",
    needs: "content",
    body: bulkOf(productRename),
    reply: bulkReply,
    handle: ({ database, params, body }) => renameProducts(database, params.tenant, body),
  }),
  listFormerSkus,
  deleteFormerSkus,
];
