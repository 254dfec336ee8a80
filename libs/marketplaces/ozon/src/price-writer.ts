// Ozon may answer `updated: true` to a price that it then holds in quarantine. So a change that is large, or
// of unknown size, is only pending until it is read back. Its ticket is the time of the write.
import {
  byTarget,
  CONFIRMED,
  deferred,
  HOUR_MS,
  isRefusal,
  isSendable,
  type LivePrice,
  mapDefined,
  openReadBack,
  planWrites,
  type PriceVerdict,
  type PriceWrite,
  type PriceWriter,
  type Problem,
  rejected,
  screen,
  type Send,
  targetsOf,
  unknownOutcome,
  type Verdicts,
} from "@shelfsync/ports";

import type { Api } from "./api";
import { readQuarantine } from "./directory";
import { combined, type Outcome, rejectOfferId, resultsSchema } from "./items";
import { limitsOf, MAX_ITEMS, PRICE_WRITES_PER_HOUR } from "./limits";
import { fromWire, priceItems, toWire, type WirePrice } from "./price-list";
import { createPriceReader } from "./price-reader";
import { priceRules } from "./price-rules";

const TOO_OFTEN = /acquire limit per item/i;

const RETRY_MS = 600_000;
const QUARANTINE = /quarantin|карантин/i;
// The documents spell one code with a space in it, and give none for a wrong currency. They give the minimum
// price's codes only for product import, and a price write is taken to use the same.
const NEEDS_A_PERSON =
  /^discount_|^old_price_|price_(is_)?negative|price_out_of_range|min_(auto_)?price|not_found|invalid_cat ?egory_price|is_archived|currency/i;

/** Ozon does not say when a product's hour began, so the wait can be all of it. */
const tooOften = (error: Problem): PriceVerdict => deferred(error, RETRY_MS, HOUR_MS + 2 * RETRY_MS);

function verdictOf({ updated, errors }: Outcome): PriceVerdict {
  const saying = (words: RegExp): Problem | undefined =>
    errors.find(({ code, message }) => words.test(`${code} ${message}`));
  const held = saying(QUARANTINE);
  const lasting = errors.find(({ code }) => NEEDS_A_PERSON.test(code));
  const limited = saying(TOO_OFTEN);
  const error = held ?? lasting ?? limited ?? errors[0];
  if (!error)
    return updated ? CONFIRMED : unknownOutcome("not-updated", "Ozon neither took the price nor said why");
  if (held) return { status: "quarantined", ...error };
  if (updated) return { status: "unknown", ...error };
  if (lasting) return { status: "rejected", ...error };
  // Giving up on a code that we do not know could leave a promotion's price on sale.
  return limited ? tooOften(error) : deferred(error, RETRY_MS);
}

const PATH = "/v1/product/import/prices";
/** A pending price holds up the account's others, so one that never shows is given up before the deadline. */
const PATIENCE_MS = 600_000;

const UNSENDABLE = rejected(
  "invalid-price",
  "Ozon gets only a positive price in whole units of a currency, and a crossed-out price that it allows",
);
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
const NEVER_SHOWN = unknownOutcome(
  "not-shown",
  "Ozon took the price, but neither shows it nor lists it in quarantine",
);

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
  if (isShown) return listed && isLeap(write.previousMinor, write) ? HELD : CONFIRMED;
  // The list names no price, so beside a small change it may speak of an earlier write.
  if (listed && (overdue || isLeap(live?.priceMinor, write))) return HELD;
  return overdue ? NEVER_SHOWN : undefined;
}

export function createPriceWriter(api: Api): PriceWriter {
  const { speed, priceMemory } = api.connection;
  const reader = createPriceReader(api);

  /** Leaves out an offer whose crossed-out price has to change and cannot be read. */
  async function render(writes: readonly PriceWrite[]): Promise<Map<string, WirePrice>> {
    const present = new Map<string, LivePrice | undefined>();
    for await (const { offer_id: offerId, price } of priceItems(api, targetsOf(writes)))
      if (price) present.set(offerId, fromWire(price));
    const read = writes.filter(({ target }) => present.has(target));
    const plans = await planWrites(priceMemory, priceRules.keep, read, (target) => present.get(target));
    const wires = mapDefined(plans, toWire);
    // Most likely Ozon has no such product, and only a write makes it say so. Fields that are left out stay in force.
    const unread = writes.filter((write) => !present.has(write.target) && write.crossedOutMinor === null);
    const displaced = await priceMemory.recall(targetsOf(unread));
    for (const write of unread.filter(({ target }) => !displaced.has(target)))
      wires.set(write.target, { ...toWire(write), old_price: undefined });
    return wires;
  }

  async function upload(sent: ReadonlyMap<string, WirePrice>, send: Send): Promise<Verdicts> {
    // The promotion settings are the seller's, and are never sent.
    const prices = [...sent].map(([offerId, wire]) => ({ offer_id: offerId, ...wire }));
    try {
      const { result: results } = await api.post(PATH, { prices }, resultsSchema, send);
      const byOffer = Map.groupBy(results.items, (result) => result.offer_id);
      return mapDefined(byOffer, (ofOffer) => verdictOf(combined(ofOffer)));
    } catch (error) {
      if (!isRefusal(error) || !TOO_OFTEN.test(error.message)) throw error;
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
    writesPerHour: PRICE_WRITES_PER_HOUR,
    callsPerBatch: 2,
    pick: (candidates) => candidates.slice(0, MAX_ITEMS),

    async write(batch, send) {
      const verdicts: Verdicts = new Map();
      // Ozon would read a blank currency as roubles.
      const sendable = screen(
        verdicts,
        batch,
        (write) => rejectOfferId(write.target) ?? (isSendable(priceRules, write) ? undefined : UNSENDABLE),
      );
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
        if (writes.length === 0) return new Map();
        const overdue = Date.now() - Number(ticket) > PATIENCE_MS / speed;
        // In this order, a price that is released between the two reads stays pending.
        const prices = await reader.read(targetsOf(writes));
        const quarantine = await readQuarantine(api);
        const shows = await openReadBack(priceMemory, priceRules.keep, writes);
        return byTarget(writes, (write) => {
          const listed = quarantine.offerIds.has(write.target);
          // A product in quarantine that cannot be told may be this one, so its read-back proves nothing.
          const inDoubt = !listed && !quarantine.whole && isLeap(write.previousMinor, write);
          const live = inDoubt ? undefined : prices.get(write.target);
          return outcomeOf(write, live, !!live && shows(write, live), listed, overdue);
        });
      },
    },
  };
}
