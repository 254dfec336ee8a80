// Ozon may answer `updated: true` to a price that it then holds in quarantine. So a change that is large, or
// of unknown size, is only pending until it is read back. Its ticket is the time of the write.
import {
  type Connection,
  type LivePrice,
  openReadBack,
  planWrites,
  type PriceVerdict,
  type PriceWrite,
  type PriceWriter,
  type Send,
} from "@shelfsync/ports";

import { type Api, limitsOf, Refusal } from "./api";
import { combined, resultsSchema } from "./item-result";
import { rejectOfferId } from "./offer-id";
import { priceItems } from "./price-list";
import { createPriceReader } from "./price-reader";
import { priceRules } from "./price-rules";
import { TOO_OFTEN, tooOften, verdictOf } from "./price-verdict";
import { fromWire, isSendable, toWire, type WirePrice } from "./price-wire";
import { readQuarantine } from "./product-list";

const PATH = "/v1/product/import/prices";
const MAX_ITEMS = 1000;
/** A pending price holds up the account's others, so one that never shows is given up before the deadline. */
const PATIENCE_MS = 600_000;

const UNSENDABLE: PriceVerdict = {
  status: "rejected",
  code: "invalid-price",
  message:
    "Ozon gets only a positive price in whole units of a currency, and a crossed-out price that it allows",
};
const UNREAD: PriceVerdict = {
  status: "deferred",
  code: "price-unread",
  message: "Ozon did not list the present price, so the seller's crossed-out price could be lost",
  retryInMs: 60_000,
};
const HELD: PriceVerdict = {
  status: "quarantined",
  code: "QUARANTINE",
  message: "Ozon holds the price until the seller confirms it in the portal",
};
const NEVER_SHOWN: PriceVerdict = {
  status: "unknown",
  code: "not-shown",
  message: "Ozon took the price, but neither shows it nor lists it in quarantine",
};

function isLeap(fromMinor: number | null | undefined, write: PriceWrite): boolean {
  return typeof fromMinor === "number" && priceRules.quarantines(fromMinor, write.priceMinor);
}

/** Undefined while the write may still be on its way. */
function outcomeOf(
  write: PriceWrite,
  live: LivePrice | undefined,
  isShown: boolean,
  listed: boolean,
  overdue: boolean,
): PriceVerdict | undefined {
  // Nothing says which of the two prices a product in quarantine reads back with.
  if (isShown) {
    return listed && isLeap(write.previousMinor, write) ? HELD : { status: "confirmed" };
  }
  // The list names no price, so beside a small change it may speak of an earlier write.
  if (listed && (overdue || isLeap(live?.priceMinor, write))) return HELD;
  return overdue ? NEVER_SHOWN : undefined;
}

export function createPriceWriter(api: Api, { speed, priceMemory }: Connection): PriceWriter {
  const reader = createPriceReader(api);

  /** Leaves out an offer whose crossed-out price has to change and cannot be read. */
  async function render(writes: readonly PriceWrite[]): Promise<Map<string, WirePrice>> {
    const present = new Map<string, LivePrice | undefined>();
    for await (const { offer_id: offerId, price } of priceItems(
      api,
      writes.map(({ target }) => target),
    ))
      if (price) present.set(offerId, fromWire(price));
    const read = writes.filter(({ target }) => present.has(target));
    const plans = await planWrites(priceMemory, priceRules.keep, read, (target) => present.get(target));
    const wires = new Map([...plans].map(([target, planned]) => [target, toWire(planned)]));
    // Most likely Ozon has no such product, and only a write makes it say so. Fields that are left out stay in force.
    const unread = writes.filter((write) => !present.has(write.target) && write.crossedOutMinor === null);
    const displaced = await priceMemory.recall(unread.map(({ target }) => target));
    for (const write of unread.filter(({ target }) => !displaced.has(target)))
      wires.set(write.target, { ...toWire(write), old_price: undefined });
    return wires;
  }

  async function upload(
    sent: ReadonlyMap<string, WirePrice>,
    send: Send,
  ): Promise<Map<string, PriceVerdict>> {
    const prices = [...sent].map(([offerId, wire]) => ({ offer_id: offerId, ...wire }));
    try {
      const { result: results } = await api.post(PATH, { prices }, resultsSchema, send);
      const byOffer = Map.groupBy(results.items, (result) => result.offer_id);
      return new Map([...byOffer].map(([offerId, ofOffer]) => [offerId, verdictOf(combined(ofOffer))]));
    } catch (error) {
      if (!(error instanceof Refusal) || !TOO_OFTEN.test(error.message)) throw error;
      return new Map(prices.map((price) => [price.offer_id, tooOften(error)]));
    }
  }

  return {
    limits: limitsOf(PATH),
    maxItems: MAX_ITEMS,
    concurrency: 2,
    itemIntervalMs: 0,
    lateApplyMs: 120_000,
    overdueAfterMs: 3 * PATIENCE_MS,
    writesPerHour: 10,
    callsPerBatch: 2,
    pick: (candidates) => candidates.slice(0, MAX_ITEMS),

    async write(batch, send) {
      const verdicts = new Map<string, PriceVerdict>();
      for (const write of batch) {
        const rejection = rejectOfferId(write.target) ?? (isSendable(write) ? undefined : UNSENDABLE);
        if (rejection) verdicts.set(write.target, rejection);
      }
      const sendable = batch.filter(({ target }) => !verdicts.has(target));
      const sent = await render(sendable);
      for (const { target } of sendable) if (!sent.has(target)) verdicts.set(target, UNREAD);
      if (sent.size === 0) return verdicts;

      const answers = await upload(sent, send);
      const pending: PriceVerdict = { status: "pending", ticket: String(Date.now()) };
      for (const write of batch) {
        const answer = answers.get(write.target);
        if (!answer || !sent.has(write.target)) continue;
        const mayBeHeld = write.previousMinor === null || isLeap(write.previousMinor, write);
        verdicts.set(write.target, answer.status === "confirmed" && mayBeHeld ? pending : answer);
      }
      return verdicts;
    },

    tickets: {
      intervalMs: 5000,
      deadlineMs: 3_600_000,
      blocks: "target",
      async settle(ticket, writes) {
        const verdicts = new Map<string, PriceVerdict>();
        if (writes.length === 0) return verdicts;
        const overdue = Date.now() - Number(ticket) > PATIENCE_MS / speed;
        // In this order, a price that is released between the two reads stays pending.
        const prices = await reader.read(writes.map((write) => write.target));
        const quarantine = await readQuarantine(api);
        const shows = await openReadBack(priceMemory, priceRules.keep, writes);
        for (const write of writes) {
          const listed = quarantine.offerIds.has(write.target);
          // A product in quarantine that cannot be told may be this one, so its read-back proves nothing.
          const inDoubt = !listed && !quarantine.whole && isLeap(write.previousMinor, write);
          const live = inDoubt ? undefined : prices.get(write.target);
          const verdict = outcomeOf(write, live, !!live && shows(write, live), listed, overdue);
          if (verdict) verdicts.set(write.target, verdict);
        }
        return verdicts;
      },
    },
  };
}
