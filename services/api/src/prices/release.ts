import { readMassChanges, releaseBreaker } from "@shelfsync/breaker";
import { instant, slug } from "@shelfsync/catalog";
import { z } from "zod";

import { route } from "../http/route";

const scope = z.strictObject({ account: slug, kind: z.enum(["stock", "price"]) }).partial();
const released = z.object({ account: z.string(), kind: z.string(), targets: z.int() });
const massChanges = z.array(
  released.extend({ heldAt: z.date().describe("When the latest of them was held") }),
);

export const releaseRoutes = [
  route("GET /tenants/:tenant/holds/mass-changes", {
    summary: "Count what the breaker holds, by account and kind",
    query: scope,
    reply: z.object({ items: massChanges }),
    handle: async ({ database, params, query }) => ({
      items: await readMassChanges(database, { ...params, ...query }),
    }),
  }),
  route("POST /tenants/:tenant/holds/release", {
    summary: "Release a mass change that the breaker holds. Nothing that it holds later is covered",
    body: scope.extend({
      seenUpTo: instant
        .optional()
        .describe("The latest `heldAt` that was seen. Without it, all that is held now"),
    }),
    reply: z.object({ items: z.array(released), stillHeld: massChanges }),
    handle: async ({ database, params, body }) => ({
      items: await releaseBreaker(database, { ...params, ...body }),
      stillHeld: await readMassChanges(database, { ...params, ...body }),
    }),
  }),
];
