import { apiKey, createKey, keyList, newKey, revokeKey } from "@shelfsync/access";
import { slug } from "@shelfsync/catalog";
import { PERMISSIONS } from "@shelfsync/context";
import { z } from "zod";

import { operator } from "../http/needs";
import { route } from "../http/route";
import { paged } from "./paged";

export const keyRoutes = [
  route("GET /me", {
    summary: "Say whose key this is",
    needs: "any-key",
    reply: apiKey.pick({ name: true, scope: true, tenant: true }).extend({
      permissions: z.array(z.enum(PERMISSIONS)).describe("All of them, for a key that is not narrowed"),
    }),
    handle: ({ caller }) => Promise.resolve({ ...caller, tenant: caller.tenantId }),
  }),
  route("GET /keys", {
    summary: "List keys",
    needs: operator(),
    ...paged(keyList, { tenant: slug.optional() }),
  }),
  route("POST /keys", {
    summary: "Make a key, whose secret is shown this once",
    needs: operator(),
    body: newKey,
    reply: apiKey.extend({ secret: z.string() }),
    handle: ({ database, caller, body }) => createKey(database, caller, body),
  }),
  route("DELETE /keys/:id", {
    summary: "Revoke a key",
    needs: operator(),
    reply: apiKey,
    handle: ({ database, params }) => revokeKey(database, params.id),
  }),
];
