import { erpSourceStatus, readErpSourceStatuses } from "@shelfsync/catalog";
import { declaration, declaredSource, declareSource, removeSource } from "@shelfsync/erp";
import { erpTopic } from "@shelfsync/events";
import { z } from "zod";

import { operator } from "../http/needs";
import { route } from "../http/route";

export const erpRoutes = [
  route("GET /tenants/:tenant/erp-sources", {
    summary: "List the tables in a seller's own databases from which stock is read",
    needs: operator(),
    reply: z.object({ items: z.array(erpSourceStatus) }),
    handle: async ({ database, params }) => ({
      items: await readErpSourceStatuses(database, params.tenant, erpTopic),
    }),
  }),
  route("PUT /tenants/:tenant/erp-sources/:source", {
    summary:
      "Read stock from a table in a seller's own database. Every call starts over, with a new snapshot",
    needs: operator("stock"),
    body: declaration,
    reply: declaredSource,
    handle: (call) => declareSource(call, call.params.tenant, call.params.source, call.body),
  }),
  route("DELETE /tenants/:tenant/erp-sources/:source", {
    summary: "Stop reading a source, and remove its connector and slot. Stock stays as it is",
    needs: operator("stock"),
    reply: declaredSource.pick({ slotLeft: true }),
    handle: (call) => removeSource(call, call.params.tenant, call.params.source),
  }),
];
