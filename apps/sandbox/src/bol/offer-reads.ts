import { z } from "zod";

import type { Offer } from "../core/offers";
import { type Position, takePage } from "../core/sorted-index";
import { iso, SECOND_MS } from "../core/time";
import type { Listings } from "./listings";
import type { BolAccount } from "./settings";
import { euros, flag, invalid, keyIn, notFound, ok, parse, type Route, type Rule, uuidOf } from "./wire";

export const OFFER_RULE: Rule = { name: "offer", count: 50, perMs: SECOND_MS };
export const OFFER_PATH = /^\/retailer\/offers\/([^/]+)$/;
const COUNTRIES = ["NL", "BE"];

const repeated = z.union([z.string().transform((value) => [value]), z.array(z.string())]).optional();
const listQuery = z.object({
  "offer-ids": repeated,
  eans: repeated,
  reference: z.string().optional(),
  "for-sale": flag.optional(),
  "last-modified-date-time": z.iso.datetime({ offset: true }).transform(Date.parse).optional(),
  "page-size": z.coerce.number().int().min(1).max(100).default(25),
  cursor: z.string().optional(),
});

/** An archived offer is one that was deleted. */
export function requireOffer({ offers }: BolAccount, offerId: string): Offer {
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
      method: "GET",
      path: /^\/retailer\/offers$/,
      version: 11,
      rule: { name: "offer-list", count: 25, perMs: SECOND_MS },
      run(call) {
        const query = parse(listQuery, call.query);
        const { items, hasNext } = takePage(search(query), query["page-size"]);
        const last = hasNext ? items.at(-1) : undefined;
        const position = last && listings.byChange.positionOf(listings.of(last));
        const offers = call.surviving(items, (offer) => offer.sku).map(shape);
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
      method: "GET",
      path: OFFER_PATH,
      version: 11,
      rule: OFFER_RULE,
      run: (_call, offerId) => ok(shape(requireOffer(account, offerId))),
    },
    {
      method: "GET",
      path: /^\/retailer\/offers\/([^/]+)\/not-for-sale-reasons$/,
      version: 11,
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
