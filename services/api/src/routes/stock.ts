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
  ...tableRoutes("warehouses", warehouseTable, { set: "settings", remove: "settings" }),
  route("GET /tenants/:tenant/stock", {
    summary: "List stock levels",
    needs: "any-key",
    ...paged(stockLevelList, { sku: code.optional(), warehouse: code.optional() }),
  }),
  route("PATCH /tenants/:tenant/stock", {
    summary: "Set what is on hand",
    needs: "stock",
    body: bulkOf(stockFigure),
    reply: bulkReply,
    handle: ({ database, params, body }) => setStock(database, params.tenant, body),
  }),
  route("POST /tenants/:tenant/stock/accept-zeros", {
    summary: "Accept that listed products with no stock figure have none, so that their offers go to zero",
    needs: "stock",
    body: zerosToAccept,
    reply: z.object({ products: z.int().describe("How many had no figure, and now count as sold out") }),
    handle: ({ database, params, body }) => acceptZeros(database, params.tenant, body),
  }),
  route("GET /tenants/:tenant/bundles", {
    summary: "List bundles' parts",
    needs: "any-key",
    ...paged(bundlePartList, { bundleSku: code.optional(), partSku: code.optional() }),
  }),
  route("PATCH /tenants/:tenant/bundles", {
    summary: "Set bundles' parts",
    needs: { all: ["stock", "content"] },
    body: bulkOf(bundleParts),
    reply: bulkReply,
    handle: ({ database, params, body }) =>
      writeBulk(database, body, ["sku"], (sql, bundles) => replaceBundleParts(sql, params.tenant, bundles)),
  }),
];
