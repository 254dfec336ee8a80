import { exportListings, exportOrderLines, exportProducts, period } from "@shelfsync/importing";
import { z } from "zod";

import { Download, route } from "../http/route";

const csv = { reply: z.instanceof(Download), produces: "text/csv; charset=utf-8" };

export const exportRoutes = [
  route("GET /tenants/:tenant/exports/products.csv", {
    summary: "Export products with their stock, as a file that can be imported again",
    needs: "any-key",
    ...csv,
    handle: async ({ database, caller, params }) =>
      new Download(await exportProducts(database, caller, params.tenant, "csv"), "products.csv"),
  }),
  route("GET /tenants/:tenant/exports/products.xlsx", {
    summary: "The same as a workbook",
    needs: "any-key",
    reply: z.instanceof(Download),
    produces: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    handle: async ({ database, caller, params }) =>
      new Download(await exportProducts(database, caller, params.tenant, "xlsx"), "products.xlsx"),
  }),
  route("GET /tenants/:tenant/exports/listings.csv", {
    summary: "Export listings, with their modes and their own prices and bounds",
    needs: "any-key",
    ...csv,
    handle: ({ database, params }) =>
      Promise.resolve(new Download(exportListings(database, params.tenant), "listings.csv")),
  }),
  route("GET /tenants/:tenant/exports/order-lines.csv", {
    summary: "Export order lines",
    needs: "orders",
    query: period,
    ...csv,
    handle: ({ database, params, query }) =>
      Promise.resolve(new Download(exportOrderLines(database, params.tenant, query), "order-lines.csv")),
  }),
];
