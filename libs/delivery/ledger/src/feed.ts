// What Shelfsync may say in an account's offer feed. Whatever it may not, the feed carries as the marketplace has it.

import { storableText, type AccountKey, type Sql } from "@shelfsync/catalog";
import type { FeedGap, FeedOffer, SoldOut } from "@shelfsync/ports";

import { permitted } from "./claim";
import type { ContentDetail } from "./desired/content-fields";
import type { PriceDetail } from "./desired/ledger-values";
import { laneValues, type LedgerKind } from "./row";

interface Passed<Detail> extends SoldOut {
  readonly value: number;
  readonly detail: Detail;
}

/**
 * The newest value of each target that its lane has let through, and that modes and controls allow (G11). A zero does
 * not wait for its lane. A retired target counts until its last write is confirmed, and is then the seller's again.
 * So is one that may only fall and has stock: our last zero must not pause an ad that the seller has put back.
 */
function readPassed<Detail>(
  sql: Sql,
  account: AccountKey,
  kind: LedgerKind,
  target?: string,
): Promise<Passed<Detail>[]> {
  return sql.rows(
    `SELECT l.target, l.offer_id AS "offerId", passed.value, passed.detail
     FROM delivery.ledger l, LATERAL (
       SELECT value, detail FROM (VALUES
         (1, l.value, CASE WHEN l.kind = 'stock' AND l.value = 0 AND l.stage = 'send' THEN l.detail END),
         (2, l.accepted_value, l.accepted_detail),
         (3, l.confirmed_value, l.confirmed_detail)) AS candidate(rank, value, detail)
       WHERE detail IS NOT NULL ORDER BY rank LIMIT 1) passed
     WHERE (l.kind, l.tenant_id, l.account) = ($1, $2, $3) AND ($4::text IS NULL OR l.target = $4)
       AND l.mode = 'live' AND (NOT l.retired OR l.dirty_since IS NOT NULL) AND NOT l.detail ? 'fallsOnly'
       AND ${permitted(kind, "passed.value")}
     ORDER BY l.offer_id, passed.value`,
    [...laneValues({ ...account, kind }), target ?? null],
  );
}

export async function readFeedOffers(sql: Sql, account: AccountKey): Promise<FeedOffer[]> {
  const offers = new Map<string, FeedOffer>();
  const set = (offerId: string, values: Omit<FeedOffer, "offerId">): void =>
    void offers.set(offerId, { ...offers.get(offerId), ...values, offerId });
  for (const { offerId, detail } of await readPassed<ContentDetail>(sql, account, "content"))
    set(offerId, { fields: detail.fields });
  for (const { offerId, detail } of await readPassed<PriceDetail>(sql, account, "price"))
    set(offerId, { price: detail });
  // Of an offer's several locations, the fullest comes last.
  for (const { offerId, value } of await readPassed(sql, account, "stock")) set(offerId, { quantity: value });
  return [...offers.values()];
}

export async function readSoldOut(sql: Sql, account: AccountKey): Promise<SoldOut[]> {
  const fullest = new Map((await readPassed(sql, account, "stock")).map((row) => [row.offerId, row]));
  return [...fullest.values()].flatMap(({ target, offerId, value }) =>
    value === 0 ? { target, offerId } : [],
  );
}

export async function isSoldOut(sql: Sql, account: AccountKey, { target }: SoldOut): Promise<boolean> {
  return (await readPassed(sql, account, "stock", target))[0]?.value === 0;
}

/** Replaces the account's list of what its feed cannot carry. */
export async function saveFeedGaps(
  sql: Sql,
  { tenantId, account }: AccountKey,
  gaps: readonly FeedGap[],
): Promise<void> {
  const rows = gaps.map(({ offerId, code, message, withholds }) => ({
    offer_id: storableText(offerId),
    code: storableText(code),
    message: storableText(message),
    withholds,
  }));
  await sql.rows(
    `WITH found AS (SELECT * FROM json_to_recordset($3) AS n(offer_id text, code text, message text, withholds boolean)),
     cured AS (
       DELETE FROM delivery.feed_gaps WHERE (tenant_id, account) = ($1, $2) AND offer_id NOT IN (SELECT offer_id FROM found))
     INSERT INTO delivery.feed_gaps (tenant_id, account, offer_id, code, message, withholds)
     SELECT $1, $2, * FROM found ORDER BY offer_id
     ON CONFLICT (tenant_id, account, offer_id) DO UPDATE
       SET code = excluded.code, message = excluded.message, withholds = excluded.withholds, last_seen_at = now()`,
    [tenantId, account, JSON.stringify(rows)],
  );
}
