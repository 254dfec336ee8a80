import { z } from "zod";

import { type Call, Refusal } from "../core/call";
import type { Offer } from "../core/offers";
import type { Table } from "../core/store";
import { MINUTE_MS } from "../core/time";
import { campaignsOf } from "./campaigns";
import { applyBatch, type Objection, refusedWith, selectOffers } from "./catalogue";
import type { Business, Traits } from "./settings";
import {
  CURRENCY,
  failure,
  itemsAsked,
  lengthOf,
  money,
  type Operations,
  parseInput,
  sku,
  success,
} from "./wire";

/** Zero means that there is none. */
interface SidePrices extends Required<Traits> {
  /** Goes with the price in quarantine. */
  readonly heldDiscountBaseMinor: number;
}

const NO_SIDE_PRICES: SidePrices = {
  discountBaseMinor: 0,
  minimumForBestsellerMinor: 0,
  shopPriceMinor: 0,
  marketFloorMinor: 0,
  heldDiscountBaseMinor: 0,
};

interface Change {
  readonly sku: string;
  readonly priceMinor: number;
  readonly discountBaseMinor: number;
  readonly minimumForBestsellerMinor: number;
}

const amount = z.number().positive();
const priceItem = z.object({
  offerId: sku,
  price: z.object({
    value: amount,
    currencyId: z.string(),
    discountBase: amount.optional(),
    minimumForBestseller: amount.max(100_000_000).optional(),
  }),
});
const writeRequest = z.object({ offers: z.array(priceItem).min(1).max(500) });

const toMinor = (value = 0): number => Math.round(value * 100);
const toWire = (amountMinor: number): number | undefined => (amountMinor > 0 ? amountMinor / 100 : undefined);

function brokenRule({
  value,
  currencyId,
  discountBase,
}: z.infer<typeof priceItem>["price"]): Objection | undefined {
  if (currencyId !== CURRENCY) return { text: `should not have price with '${currencyId}' currency` };
  if (Number(value.toFixed(7)) !== value) return { text: "should not have price with too many digits" };
  if (discountBase === undefined) return undefined;
  const percent = (toMinor(discountBase) - toMinor(value)) / discountBase;
  return Number.isInteger(discountBase) && percent >= 5 && percent <= 99
    ? undefined
    : { text: "should have valid discount value. Discount percentage must be between '5' and '99'" };
}

export class PriceList {
  private readonly sidePrices: Table<SidePrices>;
  private readonly schedule: (change: Change, delayMs: number) => void;

  constructor(private readonly account: Business) {
    this.sidePrices = account.table("side-prices");
    this.schedule = account.agenda.define("price", (change: Change, atMs) => this.apply(change, atMs));
  }

  sidePricesOf(offer: Offer): SidePrices {
    return this.sidePrices.rows.get(offer.key) ?? NO_SIDE_PRICES;
  }

  setSidePrices(offer: Offer, changes: Partial<SidePrices>): void {
    if (Object.keys(changes).length > 0)
      this.sidePrices.put(offer.key, { ...this.sidePricesOf(offer), ...changes });
  }

  release(offer: Offer): void {
    if (offer.quarantinedPriceMinor === undefined) return;
    this.account.offers.setPrice(offer, offer.quarantinedPriceMinor, "portal");
    this.setSidePrices(offer, { discountBaseMinor: this.sidePricesOf(offer).heldDiscountBaseMinor });
  }

  operations(): Operations {
    const { account } = this;
    return {
      "POST /v2/businesses/{id}/offer-prices/updates": {
        scope: "PRICING",
        writes: true,
        quota: { amount: 10_000, perMs: MINUTE_MS, cost: (call) => lengthOf(call, "offers") ?? 1 },
        run: (call) => this.write(call),
      },
      "POST /v2/businesses/{id}/offer-prices": {
        scope: "PRICING",
        quota: { amount: 5000, medium: 10_000, perMs: MINUTE_MS, cost: itemsAsked },
        run: (call) => {
          const { items, paging } = selectOffers(account, call, { maxIds: 200, maxLimit: 500 });
          return success({ offers: items.map((offer) => this.row(offer)), paging });
        },
      },
      "POST /v2/campaigns/{id}/offer-prices": {
        scope: "PRICING",
        quota: { amount: 10_000, medium: 100_000, perMs: MINUTE_MS, cost: itemsAsked },
        run: (call, campaign) => {
          const hasOwnPrices =
            !account.behaviour.onlyDefaultPrice && campaign().id === campaignsOf(account)[0]?.id;
          const ownMinor = (offer: Offer): number =>
            hasOwnPrices ? this.sidePricesOf(offer).shopPriceMinor : 0;
          const matches = (offer: Offer): boolean => ownMinor(offer) > 0;
          const selection = { maxIds: 500, maxLimit: 500, wholeByIds: true, matches } as const;
          const { items, paging } = selectOffers(account, call, selection);
          return success({
            offers: items.map((offer) => ({ offerId: offer.sku, price: money(ownMinor(offer)) })),
            paging,
          });
        },
      },
      "POST /v2/businesses/{id}/price-quarantine": {
        scope: "PRICING",
        quota: { amount: 5000, medium: 10_000, perMs: MINUTE_MS },
        run: (call) => {
          const matches = (offer: Offer): boolean => offer.quarantinedPriceMinor !== undefined;
          const selection = { maxIds: 200, maxLimit: 200, excess: "refused", matches } as const;
          const { items, paging } = selectOffers(account, call, selection);
          return success({ offers: items.map((offer) => this.quarantineRow(offer)), paging });
        },
      },
    };
  }

  private write(call: Call): object {
    const { behaviour, row } = this.account;
    if (behaviour.migrating) throw new Refusal(failure(423, "Business is in migration"));
    applyBatch(this.account, call, parseInput(writeRequest, call.body).offers, {
      skuOf: (item) => item.offerId,
      objection: ({ price }, offer) => refusedWith(offer.refusePrice) ?? brokenRule(price),
      apply: ({ price }, offer) => {
        // What a write leaves out is erased.
        const change = {
          sku: offer.sku,
          priceMinor: toMinor(behaviour.keepsKopecks ? price.value : Math.round(price.value)),
          discountBaseMinor: toMinor(price.discountBase),
          minimumForBestsellerMinor: toMinor(price.minimumForBestseller),
        };
        if (!call.ignored) this.schedule(change, row.applyDelayMs);
      },
    });
    return success();
  }

  private apply(
    { priceMinor, discountBaseMinor, minimumForBestsellerMinor, ...change }: Change,
    atMs: number,
  ): void {
    const { offers, behaviour } = this.account;
    const offer = offers.require(change.sku);
    const isSharp =
      Math.abs(priceMinor - offer.priceMinor) * 100 > offer.priceMinor * behaviour.quarantinePercent;
    if (isSharp || priceMinor < this.sidePricesOf(offer).marketFloorMinor) {
      offers.save(offer, { quarantinedPriceMinor: priceMinor });
      this.setSidePrices(offer, { heldDiscountBaseMinor: discountBaseMinor, minimumForBestsellerMinor });
    } else {
      offers.setPrice(offer, priceMinor, "api", atMs);
      this.setSidePrices(offer, { discountBaseMinor, minimumForBestsellerMinor });
    }
  }

  private row(offer: Offer): object {
    const side = this.sidePricesOf(offer);
    const heldMinor =
      this.account.behaviour.quarantineReadBack === "held" ? offer.quarantinedPriceMinor : undefined;
    return {
      offerId: offer.sku,
      price: {
        ...money(heldMinor ?? offer.priceMinor),
        discountBase: toWire(heldMinor === undefined ? side.discountBaseMinor : side.heldDiscountBaseMinor),
        minimumForBestseller: toWire(side.minimumForBestsellerMinor),
      },
    };
  }

  private quarantineRow(offer: Offer): object {
    const { quarantinedPriceMinor: heldMinor = 0 } = offer;
    const { marketFloorMinor } = this.sidePricesOf(offer);
    const param = (name: string, minor: number): object => ({ name, value: String(minor / 100) });
    const [type, measure] =
      heldMinor < marketFloorMinor
        ? ["LOW_PRICE", param("MIN_PRICE", marketFloorMinor)]
        : ["PRICE_CHANGE", param("LAST_VALID_PRICE", offer.priceMinor)];
    const params = [param("CURRENT_PRICE", heldMinor), measure, { name: "CURRENCY", value: CURRENCY }];
    return { offerId: offer.sku, verdicts: [{ type, params }] };
  }
}
