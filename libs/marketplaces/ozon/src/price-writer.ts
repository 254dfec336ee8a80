// Ozon may answer `updated: true` to a price that it then holds in quarantine. So a change that is large, or
// of unknown size, is only pending until it is read back. Its ticket is the time of the write.
import type { LivePrice, PriceVerdict, PriceWrite, PriceWriter, Send } from "@shelfsync/ports";

import { type Api, limitsOf, Refusal } from "./api";
import { combined, resultsSchema } from "./item-result";
import { rejectOfferId } from "./offer-id";
import { createPriceReader } from "./price-reader";
import { priceRules } from "./price-rules";
import { TOO_OFTEN, tooOften, verdictOf } from "./price-verdict";
import { samePrice, toWire, type WirePrice } from "./price-wire";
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
  listed: boolean,
  overdue: boolean,
): PriceVerdict | undefined {
  // Nothing says which of the two prices a product in quarantine reads back with.
  if (live && samePrice(live, write)) {
    return listed && isLeap(write.previousMinor, write) ? HELD : { status: "confirmed" };
  }
  // The list names no price, so beside a small change it may speak of an earlier write.
  if (listed && (overdue || isLeap(live?.priceMinor, write))) return HELD;
  return overdue ? NEVER_SHOWN : undefined;
}

export function createPriceWriter(api: Api, speed: number): PriceWriter {
  const reader = createPriceReader(api);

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
    callsPerBatch: 1,
    pick: (candidates) => candidates.slice(0, MAX_ITEMS),

    async write(batch, send) {
      const verdicts = new Map<string, PriceVerdict>();
      const sent = new Map<string, WirePrice>();
      for (const write of batch) {
        const [rejection, wire] = [rejectOfferId(write.target), toWire(write)];
        if (rejection || !wire) verdicts.set(write.target, rejection ?? UNSENDABLE);
        else sent.set(write.target, wire);
      }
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
        for (const write of writes) {
          const listed = quarantine.offerIds.has(write.target);
          // A product in quarantine that cannot be told may be this one, so its read-back proves nothing.
          const inDoubt = !listed && !quarantine.whole && isLeap(write.previousMinor, write);
          const verdict = outcomeOf(write, inDoubt ? undefined : prices.get(write.target), listed, overdue);
          if (verdict) verdicts.set(write.target, verdict);
        }
        return verdicts;
      },
    },
  };
}
