import { z } from "zod";

import type { Call } from "../core/call";
import type { Offer } from "../core/offers";
import type { Table } from "../core/store";
import { HOUR_MS } from "../core/time";
import { offerFilter, pageOfOffers } from "./catalogue";
import type { OzonAccount, Promotion, Traits } from "./settings";
import {
  CURRENCY,
  cursor,
  cursorAfter,
  int64,
  type ItemError,
  itemError,
  limitUpTo,
  type Operations,
  parseBody,
  wireIdOf,
  writeItems,
} from "./wire";

const CHANGE_RATE = { count: 10, perMs: HOUR_MS };
const THROTTLED = "error limiting: acquire limit per item: items limit: limit exceeded";

/** Zero means that there is none. */
type SidePrices = Required<Omit<Traits, "promotion">>;
type Prices = SidePrices & { readonly priceMinor: number };

const amountMinor = z
  .string()
  .regex(/^(-?\d+(\.\d+)?)?$/)
  .transform((text) => (text === "" ? undefined : Math.round(Number(text) * 100)))
  .optional();
const priceItem = z.object({
  offer_id: z.string().optional(),
  product_id: int64.optional(),
  price: amountMinor,
  old_price: amountMinor,
  min_price: amountMinor,
  currency_code: z.string().default(CURRENCY),
  auto_action_enabled: z.string().optional(),
});
const writeRequest = z.object({ prices: z.array(priceItem).min(1).max(1000) });
const readRequest = z.object({ filter: offerFilter, limit: limitUpTo(1000), cursor });

function brokenRule({ priceMinor, oldPriceMinor, minPriceMinor }: Prices): string | undefined {
  if (Math.min(priceMinor, oldPriceMinor, minPriceMinor) < 0) return "price_negative";
  if (priceMinor === 0) return "price_is_negative";
  if (minPriceMinor > priceMinor) return "price_less_than_min_auto_price";
  if (minPriceMinor > 0 && minPriceMinor * 2 < priceMinor) return "min_auto_price_too_small";
  if (oldPriceMinor === 0) return undefined;
  const gapMinor = oldPriceMinor - priceMinor;
  if (gapMinor <= 0) return "old_price_less_than_price";
  if (gapMinor * 10 >= oldPriceMinor * 9) return "discount_too_big";
  if (priceMinor <= 400_00) return gapMinor > 20_00 ? undefined : "discount_for_low_price_is_too_small";
  // Ozon does not say what the 5% is of. Taking it of the old price is the stricter reading.
  if (priceMinor <= 10_000_00)
    return gapMinor * 20 > oldPriceMinor ? undefined : "discount_for_average_price_is_too_small";
  return gapMinor > 500_00 ? undefined : "discount_for_top_price_is_too_small";
}

export class PriceList {
  private readonly sidePrices: Table<SidePrices>;
  private readonly schedule: (change: Prices & { sku: string; held: boolean }, delayMs: number) => void;

  constructor(private readonly account: OzonAccount) {
    this.sidePrices = account.table("side-prices");
    this.schedule = account.agenda.define("price", ({ sku, held, priceMinor, ...sidePrices }, atMs) => {
      const offer = account.offers.require(sku);
      if (held) account.offers.save(offer, { quarantinedPriceMinor: priceMinor });
      else {
        account.offers.setPrice(offer, priceMinor, "api", atMs);
        this.setSidePrices(offer, sidePrices);
      }
    });
  }

  sidePricesOf(offer: Offer): SidePrices {
    return this.sidePrices.rows.get(offer.key) ?? { oldPriceMinor: 0, minPriceMinor: 0 };
  }

  setSidePrices(offer: Offer, { oldPriceMinor, minPriceMinor }: Partial<SidePrices>): void {
    if (oldPriceMinor === undefined && minPriceMinor === undefined) return;
    const present = this.sidePricesOf(offer);
    this.sidePrices.put(offer.key, {
      oldPriceMinor: oldPriceMinor ?? present.oldPriceMinor,
      minPriceMinor: minPriceMinor ?? present.minPriceMinor,
    });
  }

  operations(promotionOf: (offer: Offer) => Promotion | undefined): Operations {
    const { account } = this;
    return {
      "/v1/product/import/prices": {
        role: "Product",
        run: (call) => ({
          result: writeItems(account, call, parseBody(writeRequest, call).prices, (item, offer) =>
            this.write(call, item, offer),
          ),
        }),
      },
      "/v5/product/info/prices": {
        role: "Product",
        run: (call) => {
          const request = parseBody(readRequest, call);
          const offers = pageOfOffers(account, request.filter, request.cursor, request.limit);
          const items = call.surviving(offers).map((offer) => this.row(offer, promotionOf(offer)));
          return { items, cursor: cursorAfter(offers) };
        },
      },
    };
  }

  private write(call: Call, item: z.infer<typeof priceItem>, offer: Offer): ItemError | undefined {
    const { behaviour, limits, logs, row } = this.account;
    const present = this.sidePricesOf(offer);
    const askedMinor = item.price ?? offer.priceMinor;
    // A side price that is left out stays in force, and can be what refuses the new price.
    const prices = {
      priceMinor: behaviour.keepsKopecks ? askedMinor : Math.round(askedMinor / 100) * 100,
      oldPriceMinor: item.old_price ?? present.oldPriceMinor,
      minPriceMinor: item.min_price ?? present.minPriceMinor,
    };
    if (offer.archived) return itemError("PRODUCT_IS_ARCHIVED");
    // Ozon documents no code for a wrong currency or a quarantined price, so both are made up.
    if (item.currency_code !== CURRENCY) return itemError("invalid_currency_code");
    if (item.auto_action_enabled === "ENABLED" && prices.minPriceMinor === 0) {
      return itemError("action_price_enabled_min_price_missing");
    }
    const code = offer.refusePrice ?? brokenRule(prices);
    if (code !== undefined) return itemError(code);
    if (limits.takeFromWindow(`price/${offer.key}`, CHANGE_RATE).waitMs > 0) {
      logs.counters.itemThrottles++;
      return itemError(THROTTLED, THROTTLED);
    }
    const held = Math.abs(prices.priceMinor - offer.priceMinor) * 2 > offer.priceMinor;
    if (!call.ignored) this.schedule({ ...prices, sku: offer.sku, held }, row.applyDelayMs);
    return held && behaviour.quarantineReply === "error" ? itemError("price_quarantine") : undefined;
  }

  private row(offer: Offer, promotion: Promotion | undefined): object {
    const { oldPriceMinor, minPriceMinor } = this.sidePricesOf(offer);
    return {
      offer_id: offer.sku,
      product_id: wireIdOf(this.account, offer.key),
      marketing_actions: { actions: promotion ? [{ title: promotion.title }] : [] },
      price: {
        price: offer.priceMinor / 100,
        old_price: oldPriceMinor / 100,
        min_price: minPriceMinor / 100,
        // As if in a promotion, so that comparing the wrong field shows.
        marketing_seller_price: Math.round(offer.priceMinor * 0.97) / 100,
        currency_code: CURRENCY,
      },
    };
  }
}
