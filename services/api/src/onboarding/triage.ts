import {
  bulkReply,
  code,
  pageOf,
  pageQuery,
  readAccount,
  readPage,
  writeBulk,
  type AccountKey,
  type Sql,
} from "@shelfsync/catalog";
import { jobAlarm, startJob } from "@shelfsync/onboarding";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { route } from "../http/route";
import { keyOf } from "./accounts";
import { CREATION_REASONS } from "./creation";
import { REASONS } from "./match";
import { linkFurtherStores, linkOffers } from "./offers";
import { withPacks } from "./packs";

const state = z.enum(["waiting", "ignored", "creating"]);
const reason = z.enum([...REASONS, ...CREATION_REASONS]);

const offer = z.object({
  offerId: z.string(),
  sellerSku: z.string(),
  title: z.string().describe("Empty where the marketplace gives none"),
  barcodes: z.array(z.string()),
  packSize: z.int().nullable(),
  state,
  reason,
  candidates: z
    .array(z.object({ sku: z.string(), title: z.string() }))
    .describe("Up to ten products that it may be"),
});

const offerId = z.string().min(1).max(500);
const decision = z.discriminatedUnion("action", [
  z.strictObject({
    offerId,
    action: z.literal("link"),
    sku: code,
    quantity: z
      .int()
      .min(1)
      .max(10_000)
      .optional()
      .describe(
        "The units of `sku` that one sale takes. Above 1, the offer is linked to a bundle of them. Needed if it looks like a multipack",
      ),
  }),
  z.strictObject({
    offerId,
    action: z.literal("create"),
    sku: code.optional().describe("By default the offer's `sellerSku`"),
  }),
  z.strictObject({ offerId, action: z.literal("ignore") }),
]);
type Decision = z.output<typeof decision>;

async function refuseImpossible(
  sql: Sql,
  { tenantId, account }: AccountKey,
  decisions: readonly Decision[],
): Promise<void> {
  await sql.rows(
    `SELECT api.refuse(why) FROM (
       SELECT CASE
         WHEN t.seller_sku IS NULL THEN format('Offer %s is not in triage.', n."offerId")
         WHEN n.action <> 'ignore' AND NOT catalog.is_code(n."offerId") THEN 'A listing cannot have this offer''s id.'
         WHEN n.action = 'link' AND p.sku <> n.sku THEN format('%s was renamed to %s.', n.sku, p.sku)
         WHEN n.action = 'link' AND p.sku IS NULL THEN format('No product has the SKU %s.', n.sku)
         WHEN n.action = 'create' AND p.sku IS NOT NULL THEN format('The product %s exists. Link to it, or give another SKU.', p.sku)
         WHEN n.action = 'create' AND NOT EXISTS (SELECT FROM catalog.warehouse_mappings WHERE (tenant_id, account) = ($1, $2))
           THEN 'Map a warehouse first, as the offer''s stock goes there.'
       END AS why
       FROM jsonb_to_recordset($3) AS n("offerId" text, action text, sku text)
       LEFT JOIN LATERAL (SELECT seller_sku FROM api.triage WHERE (tenant_id, account, offer_id) = ($1, $2, n."offerId") FOR UPDATE) t ON true
       LEFT JOIN LATERAL (SELECT sku FROM catalog.products WHERE (tenant_id, sku) = ($1, catalog.present_sku($1, coalesce(n.sku, t.seller_sku))) LIMIT 1) p ON true
     ) judged WHERE why IS NOT NULL`,
    [tenantId, account, JSON.stringify(decisions)],
  );
}

/** With the offers that share their stock. */
async function ignoreOffers(
  sql: Sql,
  { tenantId, account }: AccountKey,
  offerIds: readonly string[],
): Promise<void> {
  await sql.rows(
    `WITH ignored AS (
       UPDATE api.offers SET ignored = true, create_as = NULL
       WHERE (tenant_id, account) = ($1, $2) AND (shares_stock OR offer_id = ANY($3))
         AND seller_sku = ANY(ARRAY(SELECT seller_sku FROM api.offers WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)))
       RETURNING offer_id)
     DELETE FROM delivery.unknown_offers WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY(ARRAY(TABLE ignored))`,
    [tenantId, account, offerIds],
  );
}

async function markForCreation(
  sql: Sql,
  key: AccountKey,
  decisions: readonly { offerId: string; sku?: string }[],
): Promise<void> {
  if (decisions.length === 0) return;
  await startJob(sql, key, "creation");
  await sql.rows(
    `UPDATE api.offers SET ignored = false, create_as = coalesce($4::jsonb ->> offer_id, seller_sku)
     WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)`,
    [
      key.tenantId,
      key.account,
      decisions.map((each) => each.offerId),
      Object.fromEntries(decisions.map((each) => [each.offerId, each.sku])),
    ],
  );
}

async function decide(sql: Sql, key: AccountKey, decisions: readonly Decision[]): Promise<void> {
  await refuseImpossible(sql, key, decisions);
  const links = decisions.filter((each) => each.action === "link");
  await linkOffers(sql, key, await withPacks(sql, key, links));
  await linkFurtherStores(
    sql,
    key,
    links.map((each) => each.offerId),
  );
  await ignoreOffers(
    sql,
    key,
    decisions.flatMap((each) => (each.action === "ignore" ? each.offerId : [])),
  );
  await markForCreation(
    sql,
    key,
    decisions.filter((each) => each.action === "create"),
  );
}

export const triageRoutes = [
  route("GET /tenants/:tenant/accounts/:account/triage", {
    summary: "List the offers that a pull could not link, and why",
    query: pageQuery.extend({ state: state.default("waiting"), reason: reason.optional() }),
    reply: pageOf(offer),
    async handle({ database, params, query }) {
      await readAccount(database, params);
      const match = { ...params, state: query.state, reason: query.reason };
      return readPage(database, { from: "api.triage", schema: offer, match, order: ["offerId"] }, query);
    },
  }),
  route("POST /tenants/:tenant/accounts/:account/triage", {
    summary:
      "Link offers, ignore them, or make products of them, which goes on in the background as the pull's last step",
    body: bulkOf(decision),
    reply: bulkReply,
    async handle({ database, params, body }) {
      await readAccount(database, params);
      const reply = await writeBulk(database, body, ["offerId"], (sql, decisions) =>
        decide(sql, keyOf(params), decisions),
      );
      jobAlarm.ring();
      return reply;
    },
  }),
];
