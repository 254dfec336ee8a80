import * as sources from "@shelfsync/sources";
import { z } from "zod";

import { byContent } from "../http/needs";
import { route } from "../http/route";

const keyOf = ({
  params,
}: {
  params: Record<"tenant" | "source", string>;
}): { tenantId: string; id: string } => ({
  tenantId: params.tenant,
  id: params.source,
});

export const sourceRoutes = [
  route("GET /tenants/:tenant/sources", {
    summary: "List the sources that keep the catalog current, with their last runs",
    needs: "settings",
    reply: z.object({ items: z.array(sources.sourceStatus) }),
    handle: async ({ database, params }) => ({
      items: await sources.readSourceStatuses(database, params.tenant),
    }),
  }),
  route("GET /tenants/:tenant/sources/:source", {
    summary: "Show a source",
    needs: "settings",
    reply: sources.sourceStatus,
    handle: (call) => sources.readSource(call, keyOf(call)),
  }),
  route("PUT /tenants/:tenant/sources/:source", {
    summary:
      "Add a source, or replace its settings. A secret that is left out is kept, and any other setting takes its default",
    needs: byContent("settings"),
    body: sources.anySettings,
    reply: sources.sourceStatus,
    handle: (call) => sources.saveSource(call, call.caller, keyOf(call), call.body),
  }),
  route("POST /tenants/:tenant/sources/:source/run", {
    summary: "Have a source run now",
    needs: "settings",
    reply: sources.sourceStatus,
    handle: (call) => sources.runSourceSoon(call, keyOf(call)),
  }),
  route("DELETE /tenants/:tenant/sources/:source", {
    summary: "Delete a source. What it has written stays",
    needs: "settings",
    reply: z.object({ id: z.string() }),
    handle: (call) => sources.deleteSource(call, keyOf(call)),
  }),
];
