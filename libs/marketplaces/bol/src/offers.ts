// An offer on the wire, and the calls that read offers.
import {
  allPages,
  ignore,
  isRefusal,
  joinLists,
  lenient,
  type List,
  listOf,
  type Offer,
  orEmpty,
  paginate,
  toMajor,
  type VendorRequest,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, readEach, replyWith } from "./api";
import { isBeyondDemo, isForbidden, unlessMissing } from "./faults";
import { LIMITS } from "./limits";
import { meaningOf } from "./states";

// bol's prices are JSON numbers in euros. They are converted by way of their digits, never by arithmetic.

export const CURRENCY = "EUR";

export const toEuros = (amountMinor: number): number => toMajor(amountMinor, CURRENCY);

/** Reads euros as cents, and refuses parts of a cent. */
export const centsSchema = z
  .number()
  .transform(String)
  .pipe(z.string().regex(/^\d{1,12}(\.\d{1,2})?$/))
  .transform((text) => {
    const [whole = "", fraction = ""] = text.split(".");
    return Number(whole + fraction.padEnd(2, "0"));
  });

export const OFFERS_PATH = "/retailer/offers";
/** Keeps the address of a list call under 2,500 characters. */
export const IDS_PER_CALL = 50;

const tierSchema = z
  .object({ quantity: z.int(), unitPrice: centsSchema })
  .transform(({ quantity, unitPrice }) => ({ quantity, priceMinor: unitPrice }));
export type Tier = z.infer<typeof tierSchema>;

const stockSchema = z
  .object({
    amount: z.int().nullish(),
    correctedStock: z.int().nullish(),
    managedByRetailer: lenient(z.boolean()),
  })
  // A missing amount is 0 by bol's schema, but alone it must not pass for a sell-out that has arrived.
  .refine(({ amount, correctedStock }) => typeof amount === "number" || correctedStock === 0)
  .transform((stock) => ({ ...stock, amount: stock.amount ?? 0 }));

const offerSchema = z.object({
  offerId: z.string().min(1),
  ean: lenient(z.string().min(1)),
  reference: lenient(z.string().regex(/\S/)),
  condition: lenient(z.object({ category: z.string(), state: lenient(z.string()) })),
  fulfilment: lenient(z.object({ method: z.string() })),
  stock: lenient(stockSchema),
  countryAvailabilities: lenient(z.array(z.object({ forSale: lenient(z.boolean()) }))),
  pricing: lenient(z.object({ bundlePrices: z.array(tierSchema) })),
});
export type LiveOffer = z.infer<typeof offerSchema>;

const singleSchema = offerSchema.omit({ offerId: true });
const pageSchema = replyWith({
  offers: listOf(offerSchema),
  page: orEmpty(z.object({ nextCursor: z.string().nullish() })),
});

export const isOfferId = (text: string): boolean => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(text);

export const isFulfilledByBol = (offer: LiveOffer): boolean =>
  meaningOf("fulfilmentMethod", offer.fulfilment?.method) === "bol's";

export const toOffer = ({ offerId, reference, ean }: LiveOffer): Offer => ({
  offerId,
  sellerSku: reference ?? ean ?? offerId,
  priceTarget: offerId,
});

/** What bol sells from. It can leave `correctedStock` out while no order counts against the amount. */
export const sellable = (stock: NonNullable<LiveOffer["stock"]>): number =>
  Math.max(0, stock.correctedStock ?? stock.amount);

export const readOfferPage = (api: Api, query: VendorRequest["query"]): Promise<z.infer<typeof pageSchema>> =>
  api.read({ path: OFFERS_PATH, query, limit: LIMITS.offerList }, pageSchema);

/** The list runs by last change, so an offer that changes meanwhile comes twice. The later copy is kept. */
export async function listOffers(api: Api, filter: VendorRequest["query"]): Promise<List<LiveOffer>> {
  const readPage = async (cursor: string | undefined): Promise<z.infer<typeof pageSchema>> => {
    const query = { ...filter, "page-size": 100, ...(cursor && { cursor }) };
    return (await readOfferPage(api, query).catch(ignore(isBeyondDemo))) ?? pageSchema.parse({});
  };
  // The demo has one page, which leads to itself.
  const pages = await allPages(
    paginate("bol", readPage, ({ page }) => (api.isDemo ? null : page.nextCursor)),
  );
  const { items, unreadable } = joinLists(pages.map((page) => page.offers));
  return { items: [...new Map(items.map((offer) => [offer.offerId, offer])).values()], unreadable };
}

export async function getOffer(api: Api, offerId: string): Promise<LiveOffer> {
  const request = { path: `${OFFERS_PATH}/${offerId}`, limit: LIMITS.offer };
  return { ...(await api.read(request, singleSchema)), offerId };
}

/**
 * By id. Only a 404 shows that an offer is gone, so one that the list leaves out is asked for alone. One that bol
 * will not show has nothing but its id.
 */
export async function readOffers(api: Api, offerIds: readonly string[]): Promise<Map<string, LiveOffer>> {
  const readAlone = (offerId: string): Promise<LiveOffer | undefined> =>
    getOffer(api, offerId)
      .catch(unlessMissing)
      .catch((error: unknown) => {
        if (isForbidden(error) || isRefusal(error, 400)) return offerSchema.parse({ offerId });
        throw error;
      });

  const offers = new Map<string, LiveOffer>();
  for (const some of chunk([...new Set(offerIds)].filter(isOfferId), IDS_PER_CALL)) {
    const { items } = await listOffers(api, { "offer-ids": some });
    const listed = items.filter(({ offerId }) => some.includes(offerId));
    const unlisted = some.filter((offerId) => listed.every((offer) => offer.offerId !== offerId));
    for (const offer of [...listed, ...(await readEach(unlisted, readAlone))])
      if (offer) offers.set(offer.offerId, offer);
  }
  return offers;
}
