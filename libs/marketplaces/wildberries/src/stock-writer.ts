// A request sets one warehouse, and one bad item fails all of it. So the writer remembers which writes
// are under suspicion and which warehouses are closed, and `pick` keeps them away from the rest.
import {
  isNumericId,
  jsonInteger,
  type StockWrite,
  type StockWriter,
  type Verdict,
  type VendorReply,
} from "@shelfsync/ports";

import { type Api, failure, type Fault, faultsOf } from "./api";
import { CARD_LOCK_OVERDUE_MS } from "./cards";

const MAX_ITEMS = 1000;
const MAX_QUANTITY = 100_000;
const WAREHOUSE_REST_MS = 30_000;
const NOT_FOUND_REST_MS = 60_000;
/** Halving finds a bad item in ten refusals. Far more in a row means that most of the items are bad. */
const MAX_REFUSALS_IN_A_ROW = 24;

const WAREHOUSE_BUSY = new Set(["StoreIsProcessing", "WarehouseStocksUpdateBlock"]);

const rejected = (code: string, message: string): Verdict => ({ status: "rejected", code, message });

function deferred({ code, message }: Fault, retryInMs: number): Verdict {
  return { status: "deferred", code, message, retryInMs };
}

/** The verdict on a size that a refusal is about. One that is not found may only be new, or just edited. */
function blamed(fault: Fault): Verdict {
  const { code, message } = fault;
  if (code !== "NotFound") return rejected(code, message);
  return {
    status: "deferred",
    code,
    message,
    retryInMs: NOT_FOUND_REST_MS,
    overdueAfterMs: CARD_LOCK_OVERDUE_MS,
  };
}

function rejectMalformed({ offerId, location, quantity }: StockWrite): Verdict | undefined {
  if (!isNumericId(offerId)) return rejected("invalid-offer-id", "A Wildberries chrtId is a whole number");
  if (!isNumericId(location))
    return rejected("invalid-location", "A Wildberries warehouse id is a whole number");
  if (Number.isInteger(quantity) && quantity >= 0 && quantity <= MAX_QUANTITY) return undefined;
  return rejected("invalid-quantity", `Wildberries takes a whole quantity from 0 to ${MAX_QUANTITY}`);
}

/** A refusal that stands for a while, so that asking again would only cost ten requests. */
interface Closure {
  readonly untilMs: number;
  readonly verdict: Verdict;
  readonly suspectsOnly: boolean;
}

export function createStockWriter(api: Api, speed: number): StockWriter {
  /** By target. A suspect travels only with its own half of the batch that was refused. */
  const halves = new Map<string, symbol>();
  /** The half of all sizes that a refusal has named, so that their retries do not hold up the rest. */
  const namedHalf = Symbol();
  const closures = new Map<string, Closure>();
  const refusalsInARow = new Map<string, number>();
  let batchSize = MAX_ITEMS;

  /** The verdict of a write that needs no request. */
  function foregone(write: StockWrite): Verdict | undefined {
    const closure = closures.get(write.location);
    const closed =
      closure && closure.untilMs > Date.now() && (!closure.suspectsOnly || halves.has(write.target));
    return rejectMalformed(write) ?? (closed ? closure.verdict : undefined);
  }

  function close(location: string, verdict: Verdict, suspectsOnly = false): Verdict {
    closures.set(location, { untilMs: Date.now() + WAREHOUSE_REST_MS / speed, verdict, suspectsOnly });
    return verdict;
  }

  /** The most urgent write, and those that can share its request. */
  function oneRequest(writes: readonly StockWrite[]): StockWrite[] {
    const [first] = writes;
    if (!first) return [];
    const half = halves.get(first.target);
    return writes
      .filter((write) => write.location === first.location && halves.get(write.target) === half)
      .slice(0, batchSize);
  }

  function halve(location: string, sent: readonly StockWrite[], fault: Fault): Verdict {
    const refusals = (refusalsInARow.get(location) ?? 0) + 1;
    refusalsInARow.set(location, refusals);
    if (refusals > MAX_REFUSALS_IN_A_ROW) close(location, deferred(fault, WAREHOUSE_REST_MS), true);
    // A culprit stays in a half of its own, so that its next write fails alone.
    const [front, back] = [Symbol(), Symbol()];
    sent.forEach((write, index) => halves.set(write.target, index < sent.length / 2 ? front : back));
    return sent.length === 1 ? blamed(fault) : deferred(fault, 0);
  }

  /** Learns from the reply, and returns how to judge each write. Throws if the fault is not in the request. */
  function judge(
    path: string,
    location: string,
    sent: readonly StockWrite[],
    reply: VendorReply,
  ): (write: StockWrite) => Verdict {
    const all = (verdict: Verdict) => (): Verdict => verdict;
    if (reply.status === 204) {
      refusalsInARow.delete(location);
      for (const write of sent) halves.delete(write.target);
      return all({ status: "confirmed" });
    }
    const error = failure(path, reply);
    if (error.kind !== "refused" || error.code === "SKUUploadDisabled") throw error;

    const faults = faultsOf(reply);
    const [fault] = faults;
    const busy = faults.find(({ code }) => WAREHOUSE_BUSY.has(code));
    if (busy || reply.status === 406) return all(close(location, deferred(busy ?? fault, WAREHOUSE_REST_MS)));
    // The only parameter is the warehouse. A 404 without Wildberries' own code may be a gateway's hiccup.
    if ((reply.status === 404 && fault.code === "NotFound") || fault.code === "IncorrectParameter") {
      return all(
        close(location, rejected(fault.code, `Warehouse ${location}: ${fault.message || "not found"}`)),
      );
    }
    if (reply.status === 413 && sent.length > 1) {
      batchSize = Math.ceil(sent.length / 2);
      return all(deferred(fault, 0));
    }
    if (![400, 409, 413].includes(reply.status))
      return all(close(location, deferred(fault, WAREHOUSE_REST_MS)));

    const blame = new Map(faults.flatMap((named) => named.chrtIds.map((chrtId) => [chrtId, named] as const)));
    if (!sent.some((write) => blame.has(write.offerId))) return all(halve(location, sent, fault));
    for (const write of sent) if (blame.has(write.offerId)) halves.set(write.target, namedHalf);
    return (write) => {
      const named = blame.get(write.offerId);
      return named ? blamed(named) : deferred(fault, 0);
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

    pick(candidates) {
      // Foregone writes come along for their verdicts, or they would fill the lane's list for ever.
      const sendable = new Set(candidates.filter((write) => !foregone(write)));
      const request = new Set(oneRequest([...sendable]));
      return candidates.filter((write) => request.has(write) || !sendable.has(write));
    },

    async write(batch, send) {
      const crowdedOut: Verdict = {
        status: "deferred",
        code: "next-request",
        message: "It did not fit in this request",
        retryInMs: 0,
      };
      // A closure can run out between `pick` and here, which leaves more than one request's worth.
      const verdicts = new Map(batch.map((write) => [write.target, foregone(write) ?? crowdedOut]));
      const sent = oneRequest(batch.filter((write) => verdicts.get(write.target) === crowdedOut));
      const location = sent[0]?.location;
      if (location === undefined) return verdicts;

      const path = `/api/v3/stocks/${location}`;
      // Wildberries answers 204 to misspelt field names too, and changes nothing.
      const stocks = sent.map((write) => ({ chrtId: jsonInteger(write.offerId), amount: write.quantity }));
      const reply = await api.exchange({ group: "marketplace", method: "PUT", path, body: { stocks } }, send);
      const verdictOf = judge(path, location, sent, reply);
      for (const write of sent) verdicts.set(write.target, verdictOf(write));
      return verdicts;
    },
  };
}
