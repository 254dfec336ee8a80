import {
  bulkReply,
  formerSkuTable,
  pageOf,
  productRename,
  productSearch,
  productSummary,
  productTable,
  renameProducts,
  searchProducts,
} from "@shelfsync/catalog";

import { bulkOf } from "../http/bulk-body";
import { route } from "../http/route";
import { tableRoutes } from "./table-routes";

const [listFormerSkus, , deleteFormerSkus] = tableRoutes("former-skus", formerSkuTable);

export const productRoutes = [
  ...tableRoutes("products", productTable),
  route("GET /tenants/:tenant/product-summaries", {
    summary: "Find products, with their stock over all warehouses",
    query: productSearch,
    reply: pageOf(productSummary),
    handle: ({ database, params, query }) => searchProducts(database, params.tenant, query),
  }),
  route("POST /tenants/:tenant/products/rename", {
    summary: "Give products other SKUs. They keep their stock, orders, listings, bundles, rules and history",
    body: bulkOf(productRename),
    reply: bulkReply,
    handle: ({ database, params, body }) => renameProducts(database, params.tenant, body),
  }),
  listFormerSkus,
  deleteFormerSkus,
] as const;
