// A ledger row, and the SQL that statements about it share. In all of it the row is `l`, and $1 to $3 name its lane.

import type { AccountIdentity, AccountKey, Database } from "@shelfsync/catalog";
import type { Log } from "@shelfsync/runtime";

export type LedgerKind = "stock" | "price" | "content";

/** How far a dirty row has come: at the guards, at the breaker, free to be sent, or held until a person acts. */
export type Stage = "check" | "breaker" | "send" | "held";

export interface LaneKey extends AccountKey {
  readonly kind: LedgerKind;
}

export type LaneIdentity = LaneKey & AccountIdentity;

/** The part of an account's worker that changes to its ledger rows need. */
export interface LedgerContext {
  readonly database: Database;
  readonly account: AccountIdentity;
  readonly log: Log;
}

/** Proof of owning a partition. Kafka says who owns it; the epoch lets Postgres refuse a former owner. */
export interface Fence {
  readonly group: string;
  readonly partition: number;
  readonly epoch: number;
}

/** A dirty row, as a lane sees it before sending. */
export interface DueRow {
  readonly target: string;
  readonly sku: string;
  readonly offerId: string;
  readonly value: number;
  readonly detail: unknown;
  readonly version: number;
  readonly changedVersion: number;
  readonly changedAt: Date;
  readonly cause: string;
  readonly traceparent?: string | null;
  /** A sell-out, or a fall near zero. */
  readonly urgent: boolean;
  /** What the target showed when it was last confirmed or read. */
  readonly previousValue: number | null;
  /** The regular price that goes in place of a held or rejected one, after a promotion. */
  readonly fallback?: { readonly priceMinor: number } | null;
  /** For a coupled write, its offer's stock row. */
  readonly stock?: { readonly target: string; readonly value: number; readonly version: number } | null;
}

export const OBSERVED_IS_NEWER = "l.observed_at > coalesce(l.confirmed_at, '-infinity')";

/** The columns of a DueRow, with the value and detail that are wanted, or those last sent. */
export function dueColumns(prefix: "" | "sent_"): string {
  return `l.target, l.sku, l.offer_id AS "offerId", l.${prefix}value AS value, l.${prefix}detail AS detail, l.version,
    l.changed_version AS "changedVersion", l.changed_at AS "changedAt", l.cause, l.${prefix}traceparent AS traceparent,
    l.priority < 2 AS urgent,
    CASE WHEN ${OBSERVED_IS_NEWER} THEN l.observed_value ELSE l.confirmed_value END AS "previousValue"`;
}

export const DUE_COLUMNS = dueColumns("");

export const IN_LANE = "(l.kind, l.tenant_id, l.account) = ($1, $2, $3)";

export const DIRTY_IN_LANE = `${IN_LANE} AND l.dirty_since IS NOT NULL`;

export const MOST_URGENT_FIRST = "ORDER BY l.priority, l.dirty_since";

/**
 * The lane's dirty rows, for a query that takes the most urgent few. The planner expects that its conditions will
 * leave hardly any, and would test and sort a whole backlog. A LIMIT that it cannot see makes it follow the index.
 */
export const BACKLOG = `(
  SELECT * FROM delivery.ledger l WHERE ${DIRTY_IN_LANE} ${MOST_URGENT_FIRST} LIMIT (SELECT NULL::bigint)) l`;

/** When our own backoff and the marketplace's limit on the item have both passed. */
export const READY_AT = "greatest(l.due_at, l.writable_at)";

export const LIVE_IN_LANE = `${DIRTY_IN_LANE} AND l.mode = 'live' AND l.lease_id IS NULL`;

/** An approval ends when a later, different value goes out or is found in place. */
export const APPROVAL_LEFT =
  "CASE WHEN l.approved_value = l.value OR l.approved_at > l.changed_at THEN l.approved_value END";

export function laneValues({ kind, tenantId, account }: LaneKey): [string, string, string] {
  return [kind, tenantId, account];
}

/**
 * The rows of `given` as `n`, each with the ledger row `l` of its target in the lane $1 to $3, locked.
 * All statements lock in target order, or they would deadlock. The LIMIT keeps the planner to one lookup per
 * row: it judges an account by the average, and would scan the whole of a large one.
 */
export function lockingRows(given: string, kind = "$1", order = "target"): string {
  return `(SELECT * FROM ${given} ORDER BY ${order}) n, LATERAL (
    SELECT *, ${REVISION} FROM delivery.ledger l WHERE (${LEDGER_KEY}) = (${kind}, $2, $3, n.target) LIMIT 1 FOR UPDATE) l`;
}

/** The same without locks. */
export function findingRows(given: string): string {
  return `${given}, LATERAL (
    SELECT *, ${REVISION} FROM delivery.ledger l WHERE (${LEDGER_KEY}) = ($1, $2, $3, n.target) LIMIT 1) l`;
}

/** Differs after any update of the row. */
const REVISION = "xmin::text AS revision";

export const LEDGER_KEY = "l.kind, l.tenant_id, l.account, l.target";

/** Joins an update's row `l` to a list that has the whole key, which again leaves only a lookup. */
export function isRowOf(list: string): string {
  return `(${LEDGER_KEY}) = (${list}.kind, ${list}.tenant_id, ${list}.account, ${list}.target)`;
}
