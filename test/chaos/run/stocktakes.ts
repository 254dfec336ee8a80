// Counts that are true when they are made, and reach Shelfsync after the shelf has moved on. Both steps need the seller's queue.
import { sum } from "../checker/history.ts";
import { orderOf } from "../checker/wishes.ts";
import { sleep } from "../rig/waiting.ts";
import type { Round } from "./round.ts";

export interface Stocktake {
  readonly tenant: string;
  readonly sku: string;
  readonly units: number;
  readonly countedAt: string;
}

/** Postgres keeps microseconds, and this clock only milliseconds. */
const APART_MS = 2;

/** Undefined while a shipment is unread: where the marketplace does not date it, a lower figure would be right too. */
export async function takeStock(
  { rig }: Round,
  shelf: Omit<Stocktake, "countedAt">,
  shippedUnits: number,
): Promise<Stocktake | undefined> {
  // By units, as Wildberries makes an order of each.
  const allRead = await rig.database.rows(
    "SELECT FROM catalog.order_lines WHERE (tenant_id, sku) = ($1, $2) HAVING coalesce(sum(shipped_quantity), 0) >= $3",
    [shelf.tenant, shelf.sku, shippedUnits],
  );
  if (allRead.length === 0) return undefined;
  await sleep(APART_MS);
  const countedAt = new Date().toISOString();
  await sleep(APART_MS);
  return { ...shelf, countedAt };
}

/** One that a restore's count has overtaken is left out, as the API refuses it. */
export async function handIn(
  { rig, journal }: Round,
  { tenant, sku, units, countedAt }: Stocktake,
  via: "api" | "sql",
  timeoutMs: number,
): Promise<void> {
  await sleep(APART_MS);
  const begunMs = Date.now();
  if (via === "api")
    await rig.api(
      "PATCH",
      `/tenants/${tenant}/stock`,
      { items: [{ sku, onHand: units, countedAt }] },
      timeoutMs,
    );
  else
    await rig.database.rows(
      "UPDATE catalog.stock_levels SET on_hand = $3, counted_at = $4 WHERE (tenant_id, sku) = ($1, $2) AND counted_at <= $4",
      [tenant, sku, units, countedAt],
    );
  await sleep(APART_MS);
  journal.stocktakes.push({ sku, value: units, begunMs, doneMs: Date.now() });
}

/** Counts a shelf from which nothing ships. If a cancellation comes in meanwhile, either may be first, so it counts again. */
export async function recount(round: Round, tenant: string, sku: string): Promise<void> {
  const { database } = round.rig;
  const { receipts, recounts } = round.journal;
  const readCancelled = async (): Promise<string[]> =>
    (
      await database.rows<{ account: string; orderId: string }>(
        `SELECT account, order_id AS "orderId" FROM catalog.order_lines WHERE (tenant_id, sku, open_quantity) = ($1, $2, 0)`,
        [tenant, sku],
      )
    ).map(orderOf);
  const after = await readCancelled();
  await database.rows(
    "UPDATE catalog.stock_levels SET on_hand = $3, counted_at = clock_timestamp() WHERE (tenant_id, sku) = ($1, $2)",
    [tenant, sku, sum(receipts.filter((entry) => entry.sku === sku).map(({ value }) => value))],
  );
  if ((await readCancelled()).length > after.length) return recount(round, tenant, sku);
  recounts.push({ sku, after });
}
