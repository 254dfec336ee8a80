import {
  acceptZeros,
  bulkReply,
  bundlePartList,
  bundleParts,
  code,
  replaceBundleParts,
  setStock,
  stockFigure,
  stockLevelList,
  warehouseTable,
  writeBulk,
  zerosToAccept,
} from "@shelfsync/catalog";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { route } from "../http/route";
import { paged } from "./paged";
import { tableRoutes } from "./table-routes";

export const stockRoutes = [
  ...tableRoutes("warehouses", warehouseTable),
  route("GET /tenants/:tenant/stock", {
    summary: "List stock levels",
    ...paged(stockLevelList, { sku: code.optional(), warehouse: code.optional() }),
  }),
  route("PATCH /tenants/:tenant/stock", {
    summary: "Set what is on hand",
    body: bulkOf(stockFigure),
    reply: bulkReply,
    handle: ({ database, params, body }) => setStock(database, params.tenant, body),
  }),
  route("POST /tenants/:tenant/stock/accept-zeros", {
    summary: "Accept that listed products with no stock figure have none, so that their offers go to zero",
    body: zerosToAccept,
    reply: z.object({ products: z.int().describe("How many had no figure, and now count as sold out") }),
    handle: ({ database, params, body }) => acceptZeros(database, params.tenant, body),
  }),
  route("GET /tenants/:tenant/bundles", {
    summary: "List bundles' parts",
    ...paged(bundlePartList, { bundleSku: code.optional(), partSku: code.optional() }),
  }),
  route("PATCH /tenants/:tenant/bundles", {
    summary: "Set bundles' parts",
    body: bulkOf(bundleParts),
    reply: bulkReply,
    handle: ({ database, params, body }) =>
      writeBulk(database, body, ["sku"], (sql, bundles) => replaceBundleParts(sql, params.tenant, bundles)),
  }),
];
