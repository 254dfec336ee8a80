// `api.triage` is a view of the offers that have a reason not to be linked, and no listing.

import { pageQuery, readPage, SOLE_PART, type AccountSql, type ProductFacts } from "@shelfsync/catalog";
import { dismissUnknownOffers } from "@shelfsync/ledger";
import { z } from "zod";

import { TRIAGE_REASONS, type OfferFacts } from "../pull/match";
import { byOfferId } from "../pull/queries";

const state = z.enum(["waiting", "ignored", "creating"]);
const reason = z.enum(TRIAGE_REASONS);

export const triageOffer = z.object({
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

export const triageQuery = pageQuery.extend({ state: state.default("waiting"), reason: reason.optional() });

export function listTriage(
  db: AccountSql,
  query: z.output<typeof triageQuery>,
): ReturnType<typeof readPage<typeof triageOffer>> {
  const match = { tenant: db.tenantId, account: db.account, state: query.state, reason: query.reason };
  return readPage(db.sql, { from: "api.triage", schema: triageOffer, match, order: ["offerId"] }, query);
}

export interface DecisionFacts {
  /** Null if it is not in triage. */
  readonly offer: Pick<OfferFacts, "sellerSku" | "title" | "packSize"> | null;
  readonly hasUsableId: boolean;
  /** The product that has, or had before a rename, the decision's SKU or else the offer's. */
  readonly product: Pick<ProductFacts, "sku" | "title" | "part"> | null;
  readonly hasMappings: boolean;
}

/** Locks the offers, and gives each decision with the facts about it. */
export const lockForDecisions = <Decision extends { offerId: string }>(
  tx: AccountSql,
  decisions: readonly Decision[],
): Promise<(DecisionFacts & { decision: Decision })[]> =>
  tx.query(
    `SELECT decision, to_json(t) AS offer, catalog.is_code(decision ->> 'offerId') AS "hasUsableId",
       (SELECT json_build_object('sku', p.sku, 'title', p.title, 'part', ${SOLE_PART}) FROM catalog.products p
        WHERE (p.tenant_id, p.sku) = ($1, catalog.present_sku($1, coalesce(decision ->> 'sku', t."sellerSku")))) AS product,
       EXISTS (SELECT FROM catalog.warehouse_mappings WHERE (tenant_id, account) = ($1, $2)) AS "hasMappings"
     FROM jsonb_array_elements($3) decision LEFT JOIN LATERAL (
       SELECT seller_sku AS "sellerSku", title, pack_size AS "packSize" FROM api.triage
       WHERE (tenant_id, account, offer_id) = ($1, $2, decision ->> 'offerId') FOR UPDATE) t ON true`,
    JSON.stringify(decisions),
  );

/** Fails as a broken constraint does, so that `writeBulk` finds the item at fault and goes on with the others. */
export const refuseItem = (tx: AccountSql, why: string): Promise<unknown> =>
  tx.sql.rows("SELECT api.refuse($1)", [why]);

/** Also ignores the offers that share their stock. */
export async function ignoreOffers(tx: AccountSql, offers: readonly { offerId: string }[]): Promise<void> {
  const ignored = await tx.query<{ offerId: string }>(
    `UPDATE api.offers SET ignored = true, create_as = NULL
     WHERE (tenant_id, account) = ($1, $2) AND (shares_stock OR offer_id = ANY($3))
       AND seller_sku = ANY(ARRAY(SELECT seller_sku FROM api.offers WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)))
     RETURNING offer_id AS "offerId"`,
    offers.map(({ offerId }) => offerId),
  );
  const offerIds = ignored.map(({ offerId }) => offerId);
  await dismissUnknownOffers(tx, offerIds);
}

export const markForCreation = (
  db: AccountSql,
  offers: readonly { offerId: string; sku?: string }[],
): Promise<unknown> =>
  db.query(
    `UPDATE api.offers SET ignored = false, create_as = coalesce($4::jsonb -> offer_id ->> 'sku', seller_sku)
     WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)`,
    ...byOfferId(offers),
  );
