import {
  bulkReply,
  formerSkuTable,
  productRename,
  productSearch,
  productTable,
  renameProducts,
} from "@shelfsync/catalog";

import { bulkOf } from "../http/bulk-body";
import { route } from "../http/route";
import { tableRoutes } from "./table-routes";

const [listFormerSkus, , deleteFormerSkus] = tableRoutes("former-skus", formerSkuTable);

export const productRoutes = [
  ...tableRoutes("products", productTable),
  route("GET /tenants/:tenant/product-summaries", {
    summary: "Find products, with their stock over all warehouses",
    query: productSearch.query,
    reply: productSearch.reply,
    handle: ({ database, params, query }) => productSearch.read(database, params.tenant, query),
  }),
  route("POST /tenants/:tenant/products/rename", {
    summary: "Give products other SKUs. They keep their stock, orders, listings, bundles, rules and history",
    body: bulkOf(productRename),
    reply: bulkReply,
    handle: ({ database, params, body }) => renameProducts(database, params.tenant, body),
  }),
  listFormerSkus,
  deleteFormerSkus,
];
