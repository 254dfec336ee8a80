// Reading stock back, and writing it.
import {
  byTarget,
  CONFIRMED,
  deferred,
  ignore,
  isNumericId,
  Isolation,
  isQuantity,
  isRefusal,
  jsonInteger,
  lenient,
  listOf,
  type LiveStock,
  NEXT_REQUEST,
  pickRequest,
  rejected,
  screen,
  type StockReader,
  type StockWrite,
  type StockWriter,
  type VendorReply,
  type Verdict,
  type Verdicts,
  wireId,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, failure, type Fault, faultsOf } from "./api";
import { CARD_LOCK_OVERDUE_MS, MAX_ITEMS, MAX_QUANTITY } from "./limits";

const stocksSchema = z.object({ stocks: listOf(z.object({ chrtId: wireId, amount: lenient(z.int()) })) });

/** The amount of each of up to 1000 sizes in one warehouse, and null where it cannot be read. */
export async function amountsOf(
  api: Api,
  warehouseId: string,
  chrtIds: readonly string[],
): Promise<Map<string, number | null>> {
  const body = { chrtIds: [...new Set(chrtIds)].map(jsonInteger) };
  const { items, unreadable } = (await api.post(`/api/v3/stocks/${warehouseId}`, body, stocksSchema)).stocks;
  // A size that was never set is left out. But a row that names no size may be any of those.
  const amounts = new Map<string, number | null>(chrtIds.map((id) => [id, unreadable.length > 0 ? null : 0]));
  for (const { chrtId, amount } of items)
    amounts.set(chrtId, amount === undefined ? null : Math.max(0, amount));
  return amounts;
}

/** One warehouse that is gone must not hide the others. */
export const unlessGone = ignore((error) => isRefusal(error) && error.code === "NotFound");

export function createStockReader(api: Api): StockReader {
  return {
    async read(targets) {
      const wellFormed = targets.filter((each) => isNumericId(each.offerId) && isNumericId(each.location));
      const quantities = new Map<string, LiveStock>();
      for (const [warehouseId, ofWarehouse] of Map.groupBy(wellFormed, (target) => target.location)) {
        for (const batch of chunk(ofWarehouse, MAX_ITEMS)) {
          const chrtIds = batch.map((target) => target.offerId);
          const amounts = await amountsOf(api, warehouseId, chrtIds).catch(unlessGone);
          if (!amounts) break;
          for (const { target, offerId } of batch)
            quantities.set(target, { quantity: amounts.get(offerId) ?? null });
        }
      }
      return quantities;
    },
  };
}

// A request sets one warehouse, and one bad item fails all of it. So the writer remembers which writes may be at
// fault and which warehouses are closed, and `pick` keeps them away from the rest.

const WAREHOUSE_DELAY_MS = 30_000;
const NOT_FOUND_DELAY_MS = 60_000;
/** Halving finds a bad item in ten refusals. Far more in a row means that most of the items are bad. */
const MAX_REFUSALS_IN_A_ROW = 24;

const WAREHOUSE_BUSY = new Set(["StoreIsProcessing", "WarehouseStocksUpdateBlock"]);

/** The verdict on a size that a refusal is about. One that is not found may only be new, or just edited. */
function blamed(fault: Fault): Verdict {
  if (fault.code !== "NotFound") return rejected(fault.code, fault.message);
  return deferred(fault, NOT_FOUND_DELAY_MS, CARD_LOCK_OVERDUE_MS);
}

function rejectMalformed({ offerId, location, quantity }: StockWrite): Verdict | undefined {
  if (!isNumericId(offerId)) return rejected("invalid-offer-id", "A Wildberries chrtId is a whole number");
  if (!isNumericId(location))
    return rejected("invalid-location", "A Wildberries warehouse id is a whole number");
  if (isQuantity(quantity, MAX_QUANTITY)) return undefined;
  return rejected("invalid-quantity", `Wildberries takes a whole quantity from 0 to ${MAX_QUANTITY}`);
}

/** A refusal that stands for a while, so that asking again would only cost ten requests. */
interface Closure {
  readonly untilMs: number;
  readonly verdict: Verdict;
  readonly isolatedOnly: boolean;
}

export function createStockWriter(api: Api): StockWriter {
  const { speed } = api.connection;
  const isolation = new Isolation();
  /** The group of all sizes that a refusal has named, so that their retries do not hold up the rest. */
  const namedGroup = Symbol();
  const closures = new Map<string, Closure>();
  const refusalsInARow = new Map<string, number>();
  let batchSize = MAX_ITEMS;

  /** The verdict of a write that needs no request. */
  function verdictWithoutRequest(write: StockWrite): Verdict | undefined {
    const closure = closures.get(write.location);
    const closed = closure && closure.untilMs > Date.now() && (!closure.isolatedOnly || isolation.has(write));
    return rejectMalformed(write) ?? (closed ? closure.verdict : undefined);
  }

  function close(location: string, verdict: Verdict, isolatedOnly = false): Verdict {
    closures.set(location, { untilMs: Date.now() + WAREHOUSE_DELAY_MS / speed, verdict, isolatedOnly });
    return verdict;
  }

  /** The most urgent write, and those that can share its request. */
  function oneRequest(writes: readonly StockWrite[]): StockWrite[] {
    const inWarehouse = writes.filter(({ location }) => location === writes[0]?.location);
    return isolation.withFirst(inWarehouse).slice(0, batchSize);
  }

  function halve(location: string, sent: readonly StockWrite[], fault: Fault): Verdict {
    const refusals = (refusalsInARow.get(location) ?? 0) + 1;
    refusalsInARow.set(location, refusals);
    if (refusals > MAX_REFUSALS_IN_A_ROW) close(location, deferred(fault, WAREHOUSE_DELAY_MS), true);
    isolation.halve(sent);
    return sent.length === 1 ? blamed(fault) : deferred(fault);
  }

  /** Learns from the reply, and returns how to judge each write. Throws if the fault is not in the request. */
  function judge(
    path: string,
    location: string,
    sent: readonly StockWrite[],
    reply: VendorReply,
  ): (write: StockWrite) => Verdict {
    const all = (verdict: Verdict) => (): Verdict => verdict;
    // A 204 is all that Wildberries says. Only the reconciler's read-back proves that the stock changed.
    if (reply.status === 204) {
      refusalsInARow.delete(location);
      isolation.release(sent);
      return all(CONFIRMED);
    }
    const error = failure(path, reply);
    if (error.kind !== "refused" || error.code === "SKUUploadDisabled") throw error;

    const faults = faultsOf(reply);
    const [fault] = faults;
    const busy = faults.find(({ code }) => WAREHOUSE_BUSY.has(code));
    if (busy || reply.status === 406)
      return all(close(location, deferred(busy ?? fault, WAREHOUSE_DELAY_MS)));
    // The only parameter is the warehouse. A 404 without Wildberries' own code may be a gateway's hiccup.
    if ((reply.status === 404 && fault.code === "NotFound") || fault.code === "IncorrectParameter") {
      const message = `Warehouse ${location}: ${fault.message || "not found"}`;
      return all(close(location, rejected(fault.code, message)));
    }
    if (reply.status === 413 && sent.length > 1) {
      batchSize = Math.ceil(sent.length / 2);
      return all(deferred(fault));
    }
    if (![400, 409, 413].includes(reply.status))
      return all(close(location, deferred(fault, WAREHOUSE_DELAY_MS)));

    const blame = new Map(faults.flatMap((named) => named.chrtIds.map((chrtId) => [chrtId, named] as const)));
    const culprits = sent.filter((write) => blame.has(write.offerId));
    if (culprits.length === 0) return all(halve(location, sent, fault));
    isolation.isolate(culprits, namedGroup);
    return (write) => {
      const named = blame.get(write.offerId);
      return named ? blamed(named) : deferred(fault);
    };
  }

  return {
    limits: [api.limits.marketplace],
    maxItems: MAX_ITEMS,
    // A full batch takes longer to choose, send and settle than the 200 ms between two.
    concurrency: 2,
    maxQuantity: MAX_QUANTITY,
    itemIntervalMs: 0,
    lateApplyMs: 120_000,
    // A warehouse's update takes a few minutes.
    overdueAfterMs: 600_000,

    pick: (candidates) => pickRequest(candidates, verdictWithoutRequest, oneRequest),

    async write(batch, send) {
      // A closure can run out between `pick` and here, which leaves more than one request's worth.
      const verdicts: Verdicts = byTarget(batch, () => NEXT_REQUEST);
      const sent = oneRequest(screen(verdicts, batch, verdictWithoutRequest));
      const location = sent[0]?.location;
      if (location === undefined) return verdicts;

      const path = `/api/v3/stocks/${location}`;
      // Wildberries answers 204 to misspelt field names too, and changes nothing.
      const stocks = sent.map((write) => ({ chrtId: jsonInteger(write.offerId), amount: write.quantity }));
      const reply = await api.exchange({ method: "PUT", path, body: { stocks } }, send);
      const verdictOf = judge(path, location, sent, reply);
      for (const write of sent) verdicts.set(write.target, verdictOf(write));
      return verdicts;
    },
  };
}
