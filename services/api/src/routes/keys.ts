import { apiKey, createKey, keyList, newKey, revokeKey } from "@shelfsync/access";
import { slug } from "@shelfsync/catalog";
import { z } from "zod";

import { route } from "../http/route";
import { paged } from "./paged";

export const keyRoutes = [
  route("GET /me", {
    summary: "Say whose key this is",
    reply: apiKey.pick({ name: true, scope: true, tenant: true }),
    handle: ({ caller }) => Promise.resolve({ ...caller, tenant: caller.tenantId }),
  }),
  route("GET /keys", {
    summary: "List keys",
    access: "operator",
    ...paged(keyList, { tenant: slug.optional() }),
  }),
  route("POST /keys", {
    summary: "Make a key, whose secret is shown this once",
    access: "operator",
    body: newKey,
    reply: apiKey.extend({ secret: z.string() }),
    handle: ({ database, body }) => createKey(database, body),
  }),
  route("DELETE /keys/:id", {
    summary: "Revoke a key",
    access: "operator",
    reply: apiKey,
    handle: ({ database, params }) => revokeKey(database, params.id),
  }),
];
