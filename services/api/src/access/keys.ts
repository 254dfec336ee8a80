import { randomBytes } from "node:crypto";

import { columnsOf, only, pageOf, pageQuery, readPage, slug } from "@shelfsync/catalog";
import { hashKey, SCOPES } from "@shelfsync/context";
import { found } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";

const key = z.object({
  id: z.string(),
  name: z.string(),
  scope: z.enum(SCOPES),
  tenant: z.string().nullable(),
  createdAt: z.date(),
  createdBy: z.string(),
  revokedAt: z.date().nullable(),
});
type Key = z.infer<typeof key>;

export const keyRoutes = [
  route("GET /me", {
    summary: "Say whose key this is",
    reply: key.pick({ name: true, scope: true, tenant: true }),
    handle: ({ caller }) => Promise.resolve({ ...caller, tenant: caller.tenantId }),
  }),
  route("GET /keys", {
    summary: "List keys",
    access: "operator",
    query: pageQuery.extend({ tenant: slug.optional() }),
    reply: pageOf(key),
    handle: ({ database, query }) =>
      readPage(
        database,
        { from: "api.keys", schema: key, match: { tenant: query.tenant }, order: ["name", "id"] },
        query,
      ),
  }),
  route("POST /keys", {
    summary: "Make a key, whose secret is shown this once",
    access: "operator",
    body: z.strictObject({
      // The history would not tell it from SHELFSYNC_OPERATOR_KEY.
      name: slug.refine((name) => name !== "operator", "is taken"),
      scope: z.enum(SCOPES),
      tenant: slug.optional().describe("Needed for the scope `tenant`. It also confines a read-only key"),
    }),
    reply: key.extend({ secret: z.string() }),
    async handle({ database, body: { name, scope, tenant } }) {
      const secret = `shelfsync_${randomBytes(32).toString("base64url")}`;
      const added = await database.rows<Key>(
        `INSERT INTO api.keys (name, scope, tenant_id, hash) VALUES ($1, $2, $3, $4) RETURNING ${columnsOf(key)}`,
        [name, scope, tenant, hashKey(secret)],
      );
      return { ...only(added), secret };
    },
  }),
  route("DELETE /keys/:id", {
    summary: "Revoke a key",
    access: "operator",
    reply: key,
    async handle({ database, params: { id } }) {
      const [revoked] = await database.rows<Key>(
        `UPDATE api.keys SET revoked_at = coalesce(revoked_at, now()) WHERE id::text = $1 RETURNING ${columnsOf(key)}`,
        [id],
      );
      return found(revoked, `key ${id}`);
    },
  }),
];
