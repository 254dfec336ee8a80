import { z } from "zod";

import type { Offer } from "../core/offers";
import { type Call, Refusal, type Reply } from "../core/simulator";
import type { Listings } from "./listings";
import { OFFER_PATH, OFFER_RULE, requireOffer } from "./offer-reads";
import type { BolAccount, Tier } from "./settings";
import { invalid, parse, problem, type Route, uuidOf } from "./wire";

const MAX_TIERS = 4;

const unitPrice = z
  .number()
  .min(1)
  .max(9999)
  .refine((price) => Number(price.toFixed(2)) === price, "At most two decimals");
const pricing = z
  .object({ bundlePrices: z.array(z.object({ quantity: z.int().positive(), unitPrice })) })
  .transform(({ bundlePrices }): Tier[] =>
    bundlePrices.map((tier) => ({ quantity: tier.quantity, priceMinor: Math.round(tier.unitPrice * 100) })),
  );
const fulfilment = z
  .object({
    method: z.enum(["FBR", "FBB"]),
    schedule: z.enum(["BOL_DELIVERY_PROMISE", "MY_DELIVERY_PROMISE", "SHIPPING_VIA_BOL"]).optional(),
    deliveryPromise: z.object({ minimumDaysToCustomer: z.int(), maximumDaysToCustomer: z.int() }).optional(),
  })
  .refine((given) => given.method === "FBB" || given.schedule, "FBR needs a schedule")
  .refine(
    (given) => given.schedule !== "BOL_DELIVERY_PROMISE" || given.deliveryPromise,
    "This schedule needs a deliveryPromise",
  );
const stock = z.object({ amount: z.int().min(0).max(999), managedByRetailer: z.boolean() });

const patchRequest = z.object({
  reference: z.string().max(100).optional(),
  economicOperatorId: z.string().optional(),
  onHoldByRetailer: z.boolean().optional(),
  pricing: pricing.optional(),
  fulfilment: fulfilment.optional(),
  stock: stock.partial().optional(),
});
const createRequest = patchRequest.extend({
  ean: z.string().regex(/^\d{13}$/),
  unknownProductTitle: z.string().max(500).optional(),
  countryAvailabilities: z.array(z.object({ countryCode: z.enum(["NL", "BE"]) })).optional(),
  condition: z.looseObject({ category: z.enum(["NEW", "SECONDHAND", "REFURBISHED"]) }),
  pricing,
  fulfilment,
  stock: stock.optional(),
});

/** The single price, and the tiers above it. */
function checkTiers(all: Tier[]): { priceMinor: number; tiers: Tier[] } {
  const [single, ...tiers] = all;
  if (single?.quantity !== 1) throw invalid("pricing.bundlePrices", "The first quantity must be 1");
  const isOrdered = tiers.every((tier, index) => {
    const previous = all[index] ?? single;
    return tier.quantity > previous.quantity && tier.priceMinor < previous.priceMinor;
  });
  if (!isOrdered || all.length > MAX_TIERS)
    throw invalid("pricing.bundlePrices", "Up to 4 tiers, whose quantities rise and whose prices fall");
  return { priceMinor: single.priceMinor, tiers };
}

export function offerWriteRoutes(
  account: BolAccount,
  listings: Listings,
  nameProduct: (offer: Offer, title: string) => void,
): Route[] {
  const { offers } = account;

  function withKeptTiers(offer: Offer, sent: Tier[]): Tier[] {
    if (account.behaviour.omittedTiers === "erased") return sent;
    const kept = listings.of(offer).tiers.filter((old) => sent.every((t) => t.quantity !== old.quantity));
    return [...sent, ...kept].sort((a, b) => a.quantity - b.quantity);
  }

  function patch(call: Call, offerId: string): Reply {
    const offer = requireOffer(account, offerId);
    const request = parse(patchRequest, call.body);
    if (request.stock && offer.refuseStock) throw invalid("stock", offer.refuseStock);
    if (request.pricing && offer.refusePrice) throw invalid("pricing", offer.refusePrice);
    const prices = request.pricing && checkTiers(withKeptTiers(offer, request.pricing));
    // With one item to a call, the loss of that item is the loss of the call.
    if (call.surviving([offer], ({ sku }) => sku).length === 0) return problem(504, "Gateway timeout");
    const terms = {
      reference: request.reference,
      economicOperatorId: request.economicOperatorId,
      onHold: request.onHoldByRetailer,
      fulfilment: request.fulfilment?.method,
      tiers: prices?.tiers,
    };
    const { arrivalKey, ignored } = call;
    if (!ignored)
      listings.accept({
        key: offer.key,
        arrivalKey,
        terms,
        priceMinor: prices?.priceMinor,
        stock: request.stock,
      });
    return { status: 204 };
  }

  function create(call: Call): Reply {
    const request = parse(createRequest, call.body);
    const { ean, reference = "", condition } = request;
    const { priceMinor, tiers } = checkTiers(request.pricing);
    const isTwin = (offer: Offer): boolean =>
      offer.barcode === ean && JSON.stringify(listings.of(offer).condition) === JSON.stringify(condition);
    if (offers.byBarcode.has(ean) && Iterator.from(offers.active.range()).some(isTwin))
      throw new Refusal(problem(409, "An offer for this EAN and condition exists"));

    const key = account.nextKey();
    if (!call.ignored) {
      // bol lets references repeat, but the control API needs one SKU for each offer.
      const name = reference || ean;
      const sku = offers.bySku.has(name) ? `${name}-${key}` : name;
      const offer = { key, sku, barcode: ean, levels: {}, priceMinor, archived: false };
      offers.save(offer);
      listings.change(offer, {
        reference,
        condition,
        countries: request.countryAvailabilities?.map(({ countryCode }) => countryCode),
        tiers,
        economicOperatorId: request.economicOperatorId ?? "",
        onHold: request.onHoldByRetailer,
        fulfilment: request.fulfilment.method,
        ...request.stock,
      });
      offers.setQuantity(offer, account.location(undefined).id, request.stock?.amount ?? 0, "api");
      if (request.unknownProductTitle) nameProduct(offer, request.unknownProductTitle);
    }
    return { status: 201, body: { offerId: uuidOf(key) } };
  }

  return [
    { method: "PATCH", path: OFFER_PATH, version: 11, rule: OFFER_RULE, run: patch },
    { method: "POST", path: /^\/retailer\/offers$/, version: 11, rule: OFFER_RULE, run: create },
  ];
}
