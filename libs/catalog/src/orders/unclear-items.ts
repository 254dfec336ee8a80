import type { UnclearItem } from "@shelfsync/domain";

import type { AccountKey, Sql } from "../database";

export type UnclearKind = "order" | "return";

export interface UnclearKey {
  readonly account: string;
  readonly kind: UnclearKind;
  readonly id: string;
}

/** What one reading of a feed says about unclear items. */
export interface Clarity {
  readonly unclear: readonly UnclearItem[];
  /** Those that it understood. An id that is in both stays unclear. */
  readonly understoodIds: readonly string[];
}

const OWN = "(tenant_id, account, kind) = ($1, $2, $3)";

/** The wait grows with the item's age, from a minute to six hours in vendor time. */
const nextTry = (firstSeenAt: string): string => `now() + (
  SELECT least(interval '6 hours' / sandbox_speed, greatest(interval '1 minute' / sandbox_speed, now() - ${firstSeenAt}))
  FROM catalog.accounts WHERE (tenant_id, id) = ($1, $2))`;

export async function saveClarity(
  transaction: Sql,
  { tenantId, account }: AccountKey,
  kind: UnclearKind,
  { unclear, understoodIds }: Clarity,
): Promise<void> {
  const rows = new Map(
    unclear.map((item) => [item.id, { ...item, offerIds: item.offerIds === "any" ? null : item.offerIds }]),
  );
  const clearIds = understoodIds.filter((id) => !rows.has(id));
  if (clearIds.length + rows.size === 0) return;
  // A dismissal was for the fault that the person saw.
  await transaction.rows(
    `WITH cleared AS (DELETE FROM catalog.unclear_items WHERE ${OWN} AND id = ANY($4))
     INSERT INTO catalog.unclear_items AS u (tenant_id, account, kind, id, code, message, offer_ids, retry, retry_at)
     SELECT $1, $2, $3, n.*, ${nextTry("now()")}
     FROM jsonb_to_recordset($5) AS n(id text, code text, message text, "offerIds" text[], retry jsonb)
     ON CONFLICT (tenant_id, account, kind, id) DO UPDATE SET
       code = excluded.code, message = excluded.message, offer_ids = excluded.offer_ids, retry = excluded.retry,
       dismissed_at = CASE WHEN u.code = excluded.code THEN u.dismissed_at END
     WHERE (u.code, u.message, u.offer_ids, u.retry)
       IS DISTINCT FROM (excluded.code, excluded.message, excluded.offer_ids, excluded.retry)`,
    [tenantId, account, kind, clearIds, JSON.stringify([...rows.values()])],
  );
}

/** Gives those that are due another try, and puts their next one off, so that one that fails crowds out no other. */
export async function takeDueUnclearItems(
  sql: Sql,
  { tenantId, account }: AccountKey,
  kind: UnclearKind,
  limit: number,
): Promise<UnclearItem[]> {
  const rows = await sql.rows<Omit<UnclearItem, "offerIds"> & { offerIds: string[] | null }>(
    `UPDATE catalog.unclear_items u SET retry_at = ${nextTry("u.first_seen_at")}
     WHERE ${OWN} AND id = ANY(ARRAY(SELECT id FROM catalog.unclear_items WHERE ${OWN} AND retry_at <= now() ORDER BY retry_at LIMIT $4))
     RETURNING id, code, message, offer_ids AS "offerIds", retry`,
    [tenantId, account, kind, limit],
  );
  return rows.map((row) => ({ ...row, offerIds: row.offerIds ?? "any", retry: row.retry ?? undefined }));
}

/** Gives those that there were. */
export function dismissUnclearItems(
  sql: Sql,
  tenantId: string,
  items: readonly UnclearKey[],
): Promise<UnclearKey[]> {
  return sql.rows<UnclearKey>(
    `UPDATE catalog.unclear_items u SET dismissed_at = coalesce(u.dismissed_at, now()), dismissed_by = catalog.actor()
     FROM jsonb_to_recordset($2) AS n(account text, kind text, id text)
     WHERE (u.tenant_id, u.account, u.kind, u.id) = ($1, n.account, n.kind, n.id) RETURNING u.account, u.kind, u.id`,
    [tenantId, JSON.stringify(items)],
  );
}

export async function pruneDismissedItems(sql: Sql, retentionDays: number): Promise<void> {
  await sql.rows("DELETE FROM catalog.unclear_items WHERE dismissed_at < now() - $1 * interval '1 day'", [
    retentionDays,
  ]);
}
