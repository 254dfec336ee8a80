import {
  byTarget,
  deferred,
  isSendable,
  MINUTE_MS,
  NEXT_REQUEST,
  openReadBack,
  pickRequest,
  planWrites,
  type Price,
  type PriceVerdict,
  type PriceWrite,
  type PriceWriter,
  rejected,
  screen,
  type Send,
  targetsOf,
  toMajor,
  type Verdicts,
} from "@shelfsync/ports";

import { type Api, okSchema } from "./api";
import { type Entry, lookUpOffers, type Settings, settingsOf } from "./catalogue";
import { DEFAULT_PRICE_READ_ITEMS, LIMITS, OVERDUE_MS, planLimits, PRICE_ITEMS } from "./limits";
import { defaultPrices, fromWire, type WirePrice } from "./price-queries";
import { observePrices, verdictOn } from "./price-reader";
import { priceRules, wireCurrency } from "./price-rules";
import { blamesItems, OFFER_NOT_FOUND, Refusals, rejectOfferId } from "./refusals";
import { PENDING } from "./stock-tickets";

/** With its wait for the budget. A batch's reads go one after another. */
const SLOW_READ_MS = 3000;

function rejectMalformed(write: PriceWrite): PriceVerdict | undefined {
  if (isSendable(priceRules, write)) return rejectOfferId(write.target);
  const message = "A price must be above zero, rounded for Yandex Market, and have a currency";
  return rejected("invalid-price", message);
}

function rejectCurrency({ currency }: PriceWrite, settings: Settings): PriceVerdict | undefined {
  if ((settings.currency ?? currency) === currency) return undefined;
  const message = `The price is in ${currency}, but the business sells in ${settings.currency ?? ""}`;
  return rejected("wrong-currency", message);
}

/** For an offer that the price list leaves out. Only one that never had a price may be written unread. */
function judgeUnread(entry: Entry | "not-found" | undefined): PriceVerdict | undefined {
  if (entry === "not-found") return OFFER_NOT_FOUND;
  if (entry?.archived) return rejected("offer-archived", "The offer is in the archive");
  if (entry && !entry.basicPrice) return undefined;
  const message =
    "Yandex Market did not list the present price, whose crossed-out price and bestseller minimum a write would erase";
  return deferred({ code: "price-unread", message }, MINUTE_MS);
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

export function createPriceWriter(api: Api): PriceWriter {
  const memory = api.connection.priceMemory;
  const refusals = new Refusals<PriceWrite>((write) => write.target);
  const oneRequest = (writes: readonly PriceWrite[]): PriceWrite[] =>
    refusals.withFirst(writes).slice(0, PRICE_ITEMS);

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
      if (blamesItems(error)) return refusals.judge(sent, error);
      throw error;
    }
    refusals.release(sent);
    return byTarget(sent, () => PENDING);
  }

  return {
    // With the read's limit here, a pause of it comes before rows are leased. Put first, it would hold up read-backs meanwhile.
    limits: [LIMITS.priceWriteItems, planLimits("NONE").priceReadItems],
    maxItems: PRICE_ITEMS,
    itemIntervalMs: 0,
    lateApplyMs: 5 * MINUTE_MS,
    overdueAfterMs: OVERDUE_MS,
    writesPerHour: null,
    callsPerBatch: 4,
    preparationMs: ({ length }) => Math.floor(length / DEFAULT_PRICE_READ_ITEMS) * SLOW_READ_MS,

    tickets: {
      intervalMs: 20_000,
      deadlineMs: 15 * MINUTE_MS,
      blocks: "target",
      async settle(_ticket, writes) {
        const observations = await observePrices(api, targetsOf(writes));
        const shows = await openReadBack(memory, priceRules.keep, writes);
        return byTarget(writes, (write) => {
          const observation = observations.get(write.target);
          return observation && verdictOn(write, observation, shows);
        });
      },
    },

    pick: (candidates) => pickRequest(candidates, rejectMalformed, oneRequest),

    async write(batch, send) {
      const verdicts: Verdicts = byTarget(batch, () => NEXT_REQUEST);
      const wellFormed = screen(verdicts, batch, rejectMalformed);
      if (wellFormed.length === 0) return verdicts;
      const settings = await settingsOf(api).get();
      const chosen = oneRequest(screen(verdicts, wellFormed, (write) => rejectCurrency(write, settings)));
      if (chosen.length === 0) return verdicts;

      const offerIds = targetsOf(chosen);
      const present = await defaultPrices(api, settings, offerIds);
      const unlisted = offerIds.filter((id) => !present.has(id));
      const entries = await lookUpOffers(api, unlisted);
      const sent = screen(verdicts, chosen, ({ target }) =>
        present.has(target) ? undefined : judgeUnread(entries.get(target)),
      );
      return new Map([...verdicts, ...(await deliver(sent, present, settings, send))]);
    },
  };
}
