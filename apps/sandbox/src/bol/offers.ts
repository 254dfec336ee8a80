import { z } from "zod";

import { type Call, ok, Refusal, type Reply, timeMs } from "../core/call";
import { newOffer, type Offer } from "../core/offers";
import { type Position, takePage } from "../core/sorted-index";
import { iso, SECOND_MS } from "../core/time";
import type { Listings } from "./listings";
import type { BolAccount, Tier } from "./settings";
import { euros, flag, invalid, keyIn, notFound, parse, problem, type Route, type Rule, uuidOf } from "./wire";

const OFFER_RULE: Rule = { name: "offer", count: 50, perMs: SECOND_MS };
const COUNTRIES = ["NL", "BE"];

const repeated = z.union([z.string().transform((value) => [value]), z.array(z.string())]).optional();
const listQuery = z.object({
  "offer-ids": repeated,
  eans: repeated,
  reference: z.string().optional(),
  "for-sale": flag.optional(),
  "last-modified-date-time": timeMs.optional(),
  "page-size": z.coerce.number().int().min(1).max(100).default(25),
  cursor: z.string().optional(),
});

/** An archived offer is one that was deleted. */
function requireOffer({ offers }: BolAccount, offerId: string): Offer {
  const offer = offers.byKey(keyIn(offerId));
  if (!offer || offer.archived) throw notFound(`Offer ${offerId}`);
  return offer;
}

function positionIn(cursor: string): Position {
  const match = /^(\d+):(\d+)$/.exec(Buffer.from(cursor, "base64").toString());
  if (!match) throw invalid("cursor", "Not a cursor from an earlier reply");
  return [Number(match[1]), Number(match[2])];
}

export function offerReadRoutes(account: BolAccount, listings: Listings): Route[] {
  function shape(offer: Offer): object {
    const listing = listings.of(offer);
    const { amount, managedByRetailer } = listing;
    const corrected = listings.correctedStock(offer);
    const showsCorrected = corrected !== amount || account.behaviour.correctedStock === "always";
    const forSale = listings.reasons(offer).length === 0;
    return {
      offerId: uuidOf(offer.key),
      ean: offer.barcode,
      reference: listing.reference || undefined,
      lastModifiedDateTime: iso(listing.modifiedMs),
      onHoldByRetailer: listing.onHold,
      economicOperatorId: listing.economicOperatorId || undefined,
      condition: listing.condition,
      stock: { amount, correctedStock: showsCorrected ? corrected : undefined, managedByRetailer },
      countryAvailabilities: (listing.countries ?? COUNTRIES).map((countryCode) => ({
        countryCode,
        forSale,
      })),
      pricing: {
        bundlePrices: [{ quantity: 1, priceMinor: offer.priceMinor }, ...listing.tiers].map((tier) => ({
          quantity: tier.quantity,
          unitPrice: euros(tier.priceMinor),
        })),
      },
      fulfilment: { method: listing.fulfilment },
    };
  }

  function* search(query: z.infer<typeof listQuery>): Generator<Offer> {
    const heard = (values: string[] | undefined): string[] | undefined =>
      account.behaviour.repeatedFilters === "first" ? values?.slice(0, 1) : values;
    const offerIds = heard(query["offer-ids"]);
    const keys = offerIds && new Set(offerIds.map(keyIn));
    const eans = heard(query.eans);
    const after = query.cursor === undefined ? undefined : positionIn(query.cursor);
    for (const listing of listings.byChange.range({ from: query["last-modified-date-time"], after })) {
      if (keys && !keys.has(listing.key)) continue;
      const offer = account.offers.byKey(listing.key);
      if (!offer || offer.archived || (eans && !eans.includes(offer.barcode))) continue;
      if ((query.reference ?? listing.reference) !== listing.reference) continue;
      const forSale = query["for-sale"];
      if (forSale === undefined || forSale === (listings.reasons(offer).length === 0)) yield offer;
      // Saves a scan of a large catalogue's remainder.
      if (keys?.delete(listing.key) && keys.size === 0) return;
    }
  }

  return [
    {
      route: "GET /retailer/offers",
      rule: { name: "offer-list", count: 25, perMs: SECOND_MS },
      run(call) {
        const query = parse(listQuery, call.query);
        const { items, hasNext } = takePage(search(query), query["page-size"]);
        const last = hasNext ? items.at(-1) : undefined;
        const position = last && listings.byChange.positionOf(listings.of(last));
        const offers = call.surviving(items).map(shape);
        const { emptyLists } = account.behaviour;
        if (offers.length === 0 && !position && emptyLists !== "present")
          return ok(emptyLists === "omitted" ? {} : { page: {} });
        return ok({
          offers,
          page: {
            pageSize: Math.max(25, query["page-size"]),
            nextCursor: position ? Buffer.from(position.join(":")).toString("base64") : null,
          },
        });
      },
    },
    {
      route: "GET /retailer/offers/*",
      rule: OFFER_RULE,
      run: (_call, offerId) => ok(shape(requireOffer(account, offerId))),
    },
    {
      route: "GET /retailer/offers/*/not-for-sale-reasons",
      rule: OFFER_RULE,
      run(_call, offerId) {
        const offer = requireOffer(account, offerId);
        const reasons = listings.reasons(offer);
        if (reasons.length === 0)
          return ok({ offerId, countries: account.behaviour.emptyLists === "present" ? [] : undefined });
        const countries = listings.of(offer).countries ?? COUNTRIES;
        return ok({ offerId, countries: countries.map((countryCode) => ({ countryCode, reasons })) });
      },
    },
  ];
}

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
    if (call.surviving([offer]).length === 0) return problem(504, "Gateway timeout");
    const terms = {
      reference: request.reference,
      economicOperatorId: request.economicOperatorId,
      onHold: request.onHoldByRetailer,
      fulfilment: request.fulfilment?.method,
      tiers: prices?.tiers,
    };
    const update = { key: offer.key, terms, priceMinor: prices?.priceMinor, stock: request.stock };
    if (!call.ignored) listings.accept({ ...update, arrivalKey: call.arrivalKey });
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
      const offer = newOffer(key, sku, priceMinor, ean);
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
    { route: "PATCH /retailer/offers/*", rule: OFFER_RULE, run: patch },
    { route: "POST /retailer/offers", rule: OFFER_RULE, run: create },
  ];
}
