// Postgres announces sell-outs and orders as they commit, so that they need not queue in the change stream (G7).
// A hint has the cause that the stream's record will have, and that record then finds nothing new. So one may be lost.

import { listen, readHintsChannel, readJustReserved, skuKey, type Database } from "@shelfsync/catalog";
import { Alarm, repeat, type Service } from "@shelfsync/runtime";
import { z } from "zod";

import { prioritize, type Dispatch } from "./changes";
import type { RowChange } from "./debezium";
import { fencesOf, type FenceOf } from "./dispatcher";

/** What may gather while a batch is stuck. */
const MAX_WAITING = 10_000;
const IDLE_MS = 3_600_000;

const hint = z.object({
  atMs: z.int(),
  skus: z.array(z.tuple([z.string(), z.string(), z.enum(["stock_levels", "reservations"])])),
});

export function serveHints(
  { database, dispatch, fenceOf }: { database: Database; dispatch: Dispatch; fenceOf: FenceOf },
  { log, signal }: Pick<Service, "log" | "signal">,
): Promise<unknown> {
  const waiting: RowChange[] = [];
  const alarm = new Alarm();
  function receive(payload: string): void {
    try {
      if (waiting.length < MAX_WAITING) waiting.push(...decodeHint(payload));
      alarm.ring();
    } catch (error) {
      log.warn({ err: error }, "ignored a hint that cannot be read");
    }
  }
  return Promise.all([
    repeat({ name: "finding the hints' channel", log, signal }, async () => {
      await listen(database, [await readHintsChannel(database)], receive, { log, signal });
      return 0;
    }),
    repeat({ name: "serving hints", log, signal, alarm }, async () => {
      const ours = waiting.splice(0).filter(({ skus }) => skus.some(({ tenantId }) => fenceOf(tenantId)));
      // A partition may have moved during the query.
      const skus = prioritize(await believable(database, ours)).now.filter(({ tenantId }) =>
        fenceOf(tenantId),
      );
      const tenantIds = skus.map(({ tenantId }) => tenantId);
      await dispatch(skus, fencesOf(tenantIds, fenceOf));
      return IDLE_MS;
    }),
  ]);
}

/** Any role that writes stock can add to its hint, and an order's zero passes the breaker. So the order has to be there. */
async function believable(database: Database, hinted: readonly RowChange[]): Promise<readonly RowChange[]> {
  const ordered = hinted.filter(({ cause }) => cause === "reservations").flatMap(({ skus }) => skus);
  if (ordered.length === 0) return hinted;
  const reserved = new Set((await readJustReserved(database, ordered)).map(skuKey));
  return hinted.filter(
    ({ cause, skus }) => cause !== "reservations" || skus.every((sku) => reserved.has(skuKey(sku))),
  );
}

/** A notification arrives only once its commit is visible. */
function decodeHint(payload: string): RowChange[] {
  const { atMs, skus } = hint.parse(JSON.parse(payload));
  return skus.map(([tenantId, sku, cause]) => ({
    skus: [{ tenantId, sku }],
    cause,
    committedAtMs: atMs,
    risk: "likely",
    transactionId: undefined,
  }));
}
