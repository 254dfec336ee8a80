// Reads Debezium's record of a changed catalog row.

import { isDeepStrictEqual } from "node:util";

import type { SkuKey } from "@shelfsync/catalog";
import { orUndecodable } from "@shelfsync/events";
import { z } from "zod";

/** How likely a change is to take something off sale. Reservations and buffers are not known here. */
export type Risk = "likely" | "possible" | "none";

/** A row change, cut down to the SKUs that it names. */
export interface RowChange {
  readonly skus: readonly SkuKey[];
  /** Its table, unless it comes from a snapshot. */
  readonly cause: string;
  readonly committedAtMs: number;
  readonly risk: Risk;
  /** Undefined for a row of a snapshot, which is visible by its nature. */
  readonly transactionId: number | undefined;
}

/** Debezium reads every row again when it has lost its place in the stream. */
export const NEW_SNAPSHOT = "stream-snapshot";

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

export function decodeChange(bytes: Buffer): RowChange {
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
