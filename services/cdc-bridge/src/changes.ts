import { isDeepStrictEqual } from "node:util";

import { addWakeups, areVisible, type Database, type SkuKey, type Sql } from "@shelfsync/catalog";
import { orUndecodable } from "@shelfsync/events";
import { ORDER_CAUSES, type Fence } from "@shelfsync/ledger";
import { backoffMs, sleep } from "@shelfsync/runtime";
import { z } from "zod";

import type { BridgeLook, Emit } from "./emitter";

/** How likely a change is to take something off sale. Reservations and buffers are not known here. */
type Risk = "likely" | "possible" | "none";

/** A row change, cut down to the SKUs that it says to look at. */
export interface Change {
  readonly skus: readonly SkuKey[];
  /** Its table, unless it comes from a snapshot. */
  readonly cause: string;
  readonly committedAtMs: number;
  readonly risk: Risk;
  /** Undefined for a row of a snapshot, which is visible by its nature. */
  readonly transactionId: number | undefined;
}

/** Debezium reads every row again when it has lost its place in the stream. */
const NEW_SNAPSHOT = "stream-snapshot";

const NEAR_ZERO = 5;

const text = z.string().regex(/^[^\0]{0,1000}$/u);
const row = z
  .object({
    tenant_id: text,
    sku: text.optional(),
    bundle_sku: text.optional(),
    warehouse: text.optional(),
    on_hand: z.int().nullish(),
    renamed_in: z.int().nullish(),
  })
  .nullable();
const envelope = z.object({
  op: z.string(),
  before: row,
  after: row,
  source: z.object({ table: text, ts_ms: z.int(), txId: z.int().nullish() }),
});

export function decodeChange(bytes: Buffer): Change {
  const { op, before, after, source } = orUndecodable(() => envelope.parse(JSON.parse(bytes.toString())));
  // An ERP repeats most of its figures with every export. A reservation that this ends is a change of its own.
  const onlyRecounted = op === "u" && source.table === "stock_levels" && isDeepStrictEqual(before, after);
  // A rename moves orders' rows too, and must not pass for an order: that would let a held zero through.
  const isRename = typeof after?.renamed_in === "number" && after.renamed_in === source.txId;
  return {
    skus: (onlyRecounted ? [] : [before, after]).flatMap((side) => {
      const sku = side?.sku ?? side?.bundle_sku;
      return side && sku !== undefined ? [{ tenantId: side.tenant_id, sku }] : [];
    }),
    cause: op === "r" ? NEW_SNAPSHOT : isRename ? "products" : source.table,
    committedAtMs: source.ts_ms,
    risk:
      op !== "r" && source.table === "listings"
        ? "possible"
        : riskOf(before?.on_hand ?? 0, after?.on_hand ?? 0),
    transactionId: op === "r" ? undefined : (source.txId ?? undefined),
  };
}

function riskOf(before: number, after: number): Risk {
  if (after >= before) return "none";
  if (after <= NEAR_ZERO) return "likely";
  return after <= before / 2 ? "possible" : "none";
}

/** More than this of one tenant in a batch is bulk, which waits its turn so that the stream moves on (G8). */
const SKUS_PER_TENANT = 300;
const CAUSES_BEYOND_STOCK = new Set(["products", "listings", NEW_SNAPSHOT]);

/** What one fetch gave of one partition. Just after a rebalance the fence is not in place yet. */
export interface PartitionChanges {
  readonly changes: readonly Change[];
  readonly fence: Fence | undefined;
}

/** All partitions together, as a small batch costs almost as much as a large one. */
export async function handleChanges(
  { database, emit, signal }: { database: Database; emit: Emit; signal: AbortSignal },
  batches: readonly PartitionChanges[],
): Promise<void> {
  const all = batches.flatMap(({ changes }) => changes);
  if (all.every(({ skus }) => skus.length === 0)) return;
  await awaitVisibility(database, all, signal);
  const shares = batches.map(({ changes, fence }) => ({ ...shareOut(changes), fence }));
  const fences = shares.flatMap(({ fence }) => fence ?? []);
  if (fences.length > 0)
    await emit(
      shares.flatMap(({ now, fence }) => (fence ? now : [])),
      fences,
    );
  const putOff = shares.flatMap(({ now, later, fence }) => (fence ? later : [...now, ...later]));
  for (const [cause, looks] of Map.groupBy(putOff, reasonToWake)) await addWakeups(database, looks, cause);
}

/** A wakeup for this reason needs no look at prices or content. */
export const STOCK_ONLY_REASON = "stock_levels";

export const reasonToWake = ({ cause, beyondStock }: BridgeLook): string =>
  beyondStock && cause === STOCK_ONLY_REASON ? "products" : cause;

/** One look per SKU. Those that orders caused are never put off, nor are the first risky ones (G7). */
export function shareOut(changes: readonly Change[]): { now: BridgeLook[]; later: BridgeLook[] } {
  const looks = new Map<string, BridgeLook>();
  for (const { skus, cause, committedAtMs } of changes) {
    for (const { tenantId, sku } of skus) {
      const earlier = looks.get(`${tenantId}/${sku}`);
      looks.set(`${tenantId}/${sku}`, {
        tenantId,
        sku,
        cause: earlier && !ORDER_CAUSES.has(cause) ? earlier.cause : cause,
        changedAtMs: earlier?.changedAtMs ?? committedAtMs,
        beyondStock: !!earlier?.beyondStock || CAUSES_BEYOND_STOCK.has(cause),
      });
    }
  }
  const looksAt = (risk: Risk): Set<BridgeLook | undefined> =>
    new Set(
      changes
        .filter((change) => change.risk === risk)
        .flatMap(({ skus }) => skus.map(({ tenantId, sku }) => looks.get(`${tenantId}/${sku}`))),
    );
  const [likely, possible] = [looksAt("likely"), looksAt("possible")];
  const putOff = (bulk: BridgeLook[]): BridgeLook[] => {
    const others = bulk.filter((look) => !likely.has(look));
    const risky = [
      ...bulk.filter((look) => likely.has(look)),
      ...others.filter((look) => possible.has(look)),
    ];
    return [...risky.slice(SKUS_PER_TENANT), ...others.filter((look) => !possible.has(look))];
  };
  const byTenant = Map.groupBy(
    looks.values().filter((look) => !ORDER_CAUSES.has(look.cause)),
    (look) => look.tenantId,
  );
  const later = new Set(
    byTenant
      .values()
      .filter((ofTenant) => ofTenant.length > SKUS_PER_TENANT)
      .flatMap(putOff),
  );
  return { now: [...looks.values().filter((look) => !later.has(look))], later: [...later] };
}

// The stream can deliver a commit before other sessions see it; reading then would publish the old state for good.
export async function awaitVisibility(
  sql: Sql,
  changes: readonly Pick<Change, "transactionId">[],
  signal: AbortSignal,
): Promise<void> {
  const ids = [...new Set(changes.flatMap((change) => change.transactionId ?? []))];
  for (let tries = 1; !(await areVisible(sql, ids)); tries++) {
    signal.throwIfAborted();
    await sleep(backoffMs(tries, 1, 200), signal);
  }
}
