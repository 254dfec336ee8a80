// What Shelfsync may say in an account's feed. Whatever it may not, the feed carries as the marketplace has it.

import type { AccountKey, Sql } from "@shelfsync/catalog";
import {
  laneValues,
  permitted,
  type ContentDetail,
  type LedgerKind,
  type PriceDetail,
} from "@shelfsync/ledger";
import type { FeedOffer, SoldOut } from "@shelfsync/ports";

/** The most active of the account's modes, or `off` under a stop. */
export type FeedMode = "off" | "dry-run" | "live";

export async function readFeedMode(sql: Sql, { tenantId, account }: AccountKey): Promise<FeedMode> {
  const [row] = await sql.rows<{ mode: FeedMode }>(
    `SELECT CASE WHEN 'live' = ANY(modes) THEN 'live' WHEN 'dry-run' = ANY(modes) THEN 'dry-run' ELSE 'off' END AS mode
     FROM catalog.accounts a, LATERAL (SELECT ARRAY[a.stock_mode, a.price_mode, a.content_mode]::text[] AS modes) m
     WHERE (a.tenant_id, a.id) = ($1, $2) AND a.detached IS DISTINCT FROM 'leave'
       AND NOT EXISTS (SELECT FROM catalog.account_controls c WHERE (c.tenant_id, c.account, c.action) = ($1, $2, 'stop'))`,
    [tenantId, account],
  );
  return row?.mode ?? "off";
}

interface Passed<Detail> extends SoldOut {
  readonly value: number;
  readonly detail: Detail;
}

/**
 * The newest value of each target that its lane has let through, and that modes and controls allow (G11). A zero does
 * not wait for its lane. A retired target counts until its last write is confirmed, and is then the seller's again.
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
       AND l.mode = 'live' AND (NOT l.retired OR l.dirty_since IS NOT NULL) AND ${permitted(kind, "passed.value")}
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
