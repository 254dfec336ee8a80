import { isSamePrice } from "@shelfsync/domain";
import {
  openReadBack,
  planWrites,
  type Price,
  type PriceMemory,
  type PriceVerdict,
  type PriceWrite,
  type PriceWriter,
  type Send,
} from "@shelfsync/ports";

import { type Api, okSchema } from "./api";
import { type Entry, lookUpOffers } from "./catalogue";
import { toMajor, wireCurrency } from "./money";
import { OFFER_NOT_FOUND, rejected, rejectOfferId } from "./offer-id";
import { defaultPrices, fromWire, type WirePrice } from "./price-queries";
import { sightPrices } from "./price-reader";
import { priceRules } from "./price-rules";
import { verdictOn } from "./price-sighting";
import { LIMITS, MINUTE_MS, OVERDUE_MS, planLimits, PRICE_ITEMS } from "./quotas";
import { type Settings, settingsOf } from "./settings";
import { blamesItems, NEXT_REQUEST, Suspects } from "./suspects";

/** Yandex gives no ticket. With one text for all, pending prices are read back in full batches. */
const PENDING: PriceVerdict = { status: "pending", ticket: "read-back" };

type Verdicts = Map<string, PriceVerdict>;

function rejectMalformed(write: PriceWrite): PriceVerdict | undefined {
  const { priceMinor, currency, target } = write;
  const isSound = Number.isSafeInteger(priceMinor) && priceMinor > 0 && /^[A-Z]{3}$/.test(currency);
  if (isSound && isSamePrice(priceRules.round(write), write)) return rejectOfferId(target);
  return rejected(
    "invalid-price",
    "A price must be above zero, rounded for Yandex Market, and have a currency",
  );
}

function rejectCurrency({ currency }: PriceWrite, settings: Settings): PriceVerdict | undefined {
  if ((settings.currency ?? currency) === currency) return undefined;
  return rejected(
    "wrong-currency",
    `The price is in ${currency}, but the business sells in ${settings.currency ?? ""}`,
  );
}

/** For an offer that the price list leaves out. Only one that never had a price may be written unread. */
function judgeUnread(entry: Entry | "not-found" | undefined): PriceVerdict | undefined {
  if (entry === "not-found") return OFFER_NOT_FOUND;
  if (entry?.archived) return rejected("offer-archived", "The offer is in the archive");
  if (entry && !entry.basicPrice) return undefined;
  const message =
    "Yandex Market did not list the present price, whose crossed-out price and bestseller minimum a write would erase";
  return { status: "deferred", code: "price-unread", message, retryInMs: MINUTE_MS };
}

function toWire(
  target: string,
  { priceMinor, crossedOutMinor, currency }: Price,
  present?: WirePrice,
): object {
  const price = {
    value: toMajor(priceMinor, currency),
    currencyId: wireCurrency(currency),
    discountBase: crossedOutMinor === null ? undefined : toMajor(crossedOutMinor, currency),
    // The seller's own setting, which is erased unless it is sent back.
    minimumForBestseller: present?.minimumForBestseller ? present.minimumForBestseller : undefined,
  };
  return { offerId: target, price };
}

export function createPriceWriter(api: Api, memory: PriceMemory): PriceWriter {
  const suspects = new Suspects<PriceWrite>((write) => write.target);
  const oneRequest = (writes: readonly PriceWrite[]): PriceWrite[] =>
    suspects.withFirst(writes).slice(0, PRICE_ITEMS);

  async function deliver(
    sent: readonly PriceWrite[],
    present: Map<string, WirePrice>,
    settings: Settings,
    send: Send,
  ): Promise<Verdicts> {
    if (sent.length === 0) return new Map();
    const plans = await planWrites(memory, priceRules.keep, sent, (target) =>
      fromWire(present.get(target), settings),
    );
    const request = {
      path: `/v2/${api.business}/offer-prices/updates`,
      body: { offers: [...plans].map(([target, planned]) => toWire(target, planned, present.get(target))) },
      limit: LIMITS.priceWriteItems,
      items: sent.length,
      schema: okSchema,
    };
    try {
      await api.call(request, send);
    } catch (error) {
      if (blamesItems(error)) return suspects.judge(sent, error);
      throw error;
    }
    suspects.acquit(sent);
    return new Map(sent.map(({ target }) => [target, PENDING]));
  }

  return {
    // With the read's limit here, the long wait for it comes before rows are leased.
    limits: [planLimits("NONE").priceReadItems, LIMITS.priceWriteItems],
    maxItems: PRICE_ITEMS,
    itemIntervalMs: 0,
    lateApplyMs: 5 * MINUTE_MS,
    overdueAfterMs: OVERDUE_MS,
    writesPerHour: null,
    callsPerBatch: 4,

    tickets: {
      intervalMs: 20_000,
      deadlineMs: 15 * MINUTE_MS,
      blocks: "target",
      async settle(_ticket, writes) {
        const sightings = await sightPrices(
          api,
          writes.map((write) => write.target),
        );
        const shows = await openReadBack(memory, priceRules.keep, writes);
        const verdicts: Verdicts = new Map();
        for (const write of writes) {
          const sighting = sightings.get(write.target);
          const verdict = sighting && verdictOn(write, sighting, shows);
          if (verdict) verdicts.set(write.target, verdict);
        }
        return verdicts;
      },
    },

    pick(candidates) {
      // Malformed writes come along for their verdicts.
      const request = new Set(oneRequest(candidates.filter((write) => !rejectMalformed(write))));
      return candidates.filter((write) => request.has(write) || rejectMalformed(write));
    },

    async write(batch, send) {
      const verdicts: Verdicts = new Map(batch.map(({ target }) => [target, NEXT_REQUEST]));
      /** Gives the writes on which `judge` has no verdict. */
      const sift = (
        writes: readonly PriceWrite[],
        judge: (write: PriceWrite) => PriceVerdict | undefined,
      ): PriceWrite[] =>
        writes.filter((write) => {
          const verdict = judge(write);
          if (verdict) verdicts.set(write.target, verdict);
          return !verdict;
        });

      const wellFormed = sift(batch, rejectMalformed);
      if (wellFormed.length === 0) return verdicts;
      const settings = await settingsOf(api).get();
      const chosen = oneRequest(sift(wellFormed, (write) => rejectCurrency(write, settings)));
      if (chosen.length === 0) return verdicts;

      const offerIds = chosen.map((write) => write.target);
      const present = await defaultPrices(api, settings, offerIds);
      const entries = await lookUpOffers(
        api,
        offerIds.filter((id) => !present.has(id)),
      );
      const sent = sift(chosen, ({ target }) =>
        present.has(target) ? undefined : judgeUnread(entries.get(target)),
      );
      return new Map([...verdicts, ...(await deliver(sent, present, settings, send))]);
    },
  };
}
