// The Listings Items API.
import { z } from "zod";

import { type Call, decimal, ok, type Reply } from "../core/call";
import { totalOf } from "../core/offers";
import { iso } from "../core/time";
import { asinOf, isFbaOnly, type Listing, type Listings, type Page, priceMinorOf } from "./listings";
import { type Issue, issue, missingFrom, PRODUCT_TYPES, requirements, SUPPLY_SOURCE } from "./product-types";
import { type AmazonAccount, type Country, STORES } from "./settings";
import { entries, hasProductData, patchBody, type Submission, type Submissions } from "./submissions";
import { commaList, onlyStore, type Operation, parse, rate, refuse } from "./wire";

const ITEMS = "/listings/2021-08-01/items/*";
const MAX_RESULTS = 1000;
const SUPPRESSION = {
  ...issue("18320", "main_product_image_locator", "The main image is missing"),
  enforcements: { actions: [{ action: "LISTING_SUPPRESSED" }], exemption: { status: "NOT_EXEMPT" } },
};

const readQuery = z.object({
  includedData: commaList.default(["summaries"]),
  // A list is decoded once too often: a plus becomes a space, and a semicolon ends it.
  identifiers: z
    .string()
    .transform((text) => text.replaceAll("+", " ").replace(/;.*/s, "").split(","))
    .pipe(z.array(z.string()).max(20))
    .optional(),
  identifiersType: z.literal("SKU").optional(),
  pageSize: z.coerce.number().int().min(1).max(20).default(10),
  pageToken: z.coerce.number().int().nonnegative().default(0),
});
const putBody = z.object({
  productType: z.enum(PRODUCT_TYPES),
  requirements,
  attributes: z.record(z.string(), entries),
});

function channelsOf(listing: Listing, quantity: number): object[] {
  const { fba, besideFba, supplySourceQuantity, alwaysAvailable } = listing;
  const own = { fulfillmentChannelCode: "DEFAULT", quantity: alwaysAvailable ? undefined : quantity };
  return [
    ...(fba ? [{ fulfillmentChannelCode: "AMAZON_EU" }] : []),
    ...(supplySourceQuantity === undefined
      ? []
      : [{ fulfillmentChannelCode: SUPPLY_SOURCE, quantity: supplySourceQuantity }]),
    ...(isFbaOnly(listing) || besideFba === "hidden" ? [] : [own]),
  ];
}

function attributesOf({ besideFba }: Listing, { attributes }: Page, quantity: number): object {
  const { purchasable_offer: offers, fulfillment_availability: channels } = attributes;
  return {
    ...attributes,
    // An offer without an end comes back with a null one, which a write may not hold.
    purchasable_offer: offers?.map((entry) => ({ end_at: { value: null }, ...entry })),
    fulfillment_availability: channels?.map((entry) =>
      besideFba && entry.fulfillment_channel_code === "DEFAULT" ? { quantity, ...entry } : entry,
    ),
  };
}

function itemOf(listings: Listings, sku: string, country: Country, included: string[]): object | undefined {
  const found = listings.find(sku, country);
  if (!found) return undefined;
  const { offer, listing, page } = found;
  const { id: marketplaceId, currency: currencyCode } = STORES[country];
  const quantity = totalOf(offer, "quantity");
  const stocked =
    quantity > 0 || [listing.besideFba, listing.alwaysAvailable, listing.supplySourceQuantity].some(Boolean);
  const parts = {
    summaries: [
      {
        marketplaceId,
        asin: asinOf(offer),
        productType: listing.productType,
        status: stocked && !listing.suppressed ? ["BUYABLE", "DISCOVERABLE"] : ["DISCOVERABLE"],
        itemName: page.attributes.item_name?.[0]?.value,
        createdDate: iso(listing.createdMs),
        lastUpdatedDate: iso(page.updatedMs),
      },
    ],
    attributes: attributesOf(listing, page, quantity),
    issues: listing.suppressed ? [...page.issues, SUPPRESSION] : page.issues,
    offers: Object.entries({ B2B: "B2B", B2C: "ALL" }).flatMap(([offerType, audience]) => {
      const priceMinor = priceMinorOf(page, audience);
      return priceMinor
        ? [{ marketplaceId, offerType, price: { currencyCode, amount: decimal(priceMinor) } }]
        : [];
    }),
    fulfillmentAvailability: channelsOf(listing, quantity),
  };
  // A copy, as the call log must keep what was said at the time.
  return structuredClone({
    sku,
    ...Object.fromEntries(Object.entries(parts).filter(([name]) => included.includes(name))),
  });
}

export function itemOperations(
  account: AmazonAccount,
  listings: Listings,
  submissions: Submissions,
): Operation[] {
  function storeOf(call: Call, sellerId: string): Country {
    if (sellerId !== account.row.sellerId) refuse(400, "The sellerId is not that of the token");
    return onlyStore(account, call.query.marketplaceIds);
  }

  function submit(call: Call, change: Omit<Submission, "arrivalKey">, missing: Issue[] = []): Reply {
    const submission = structuredClone({ ...change, arrivalKey: call.arrivalKey });
    const { sku } = submission;
    const issues = [...missing, ...submissions.check(submission)];
    const accepted = call.query.mode === "VALIDATION_PREVIEW" ? "VALID" : "ACCEPTED";
    const status = issues.length > 0 ? "INVALID" : accepted;
    if (status === "ACCEPTED" && !call.ignored && call.surviving([sku], String).length > 0)
      submissions.schedule(submission, account.row.applyDelayMs);
    return ok({ sku, status, submissionId: call.arrivalKey.toString(16).padStart(32, "0"), issues });
  }

  return [
    {
      route: `GET ${ITEMS}`,
      rate: rate(5, 5),
      run(call, sellerId) {
        const country = storeOf(call, sellerId);
        const query = parse(readQuery, call.query);
        const { includedData, identifiers, identifiersType, pageSize, pageToken } = query;
        if (identifiers && !identifiersType) refuse(400, "identifiers need an identifiersType");
        const skus = (identifiers ?? [...account.offers.bySku.keys()]).filter((sku) =>
          listings.find(sku, country),
        );
        const end = Math.min(pageToken + pageSize, MAX_RESULTS);
        return ok({
          numberOfResults: skus.length,
          pagination: end < Math.min(skus.length, MAX_RESULTS) ? { nextToken: String(end) } : undefined,
          items: call
            .surviving(skus.slice(pageToken, end), String)
            .map((sku) => itemOf(listings, sku, country, includedData)),
        });
      },
    },
    {
      route: `GET ${ITEMS}/*`,
      rate: rate(5, 5),
      ceilings: () => ({ get: 100 }),
      run(call, sellerId, sku) {
        const country = storeOf(call, sellerId);
        const item = itemOf(listings, sku, country, parse(readQuery, call.query).includedData);
        return ok(item ?? refuse(404, "The SKU is not listed in this store"));
      },
    },
    {
      route: `PATCH ${ITEMS}/*`,
      rate: rate(5, 5),
      ceilings(call) {
        const body = patchBody.safeParse(call.body).data;
        return { patch: 500, ...(body && hasProductData(body) && { "patch-product": 100 }) };
      },
      run: (call, sellerId, sku) =>
        submit(call, { ...parse(patchBody, call.body), sku, country: storeOf(call, sellerId) }),
    },
    {
      route: `PUT ${ITEMS}/*`,
      rate: rate(5, 5),
      ceilings: () => ({ put: 100 }),
      run(call, sellerId, sku) {
        const { productType, attributes, requirements: level } = parse(putBody, call.body);
        const patches = Object.entries(attributes).map(([name, value]) => ({
          op: "replace" as const,
          path: `/attributes/${name}`,
          value,
        }));
        const change = { sku, country: storeOf(call, sellerId), productType, patches, overwrites: true };
        return submit(call, change, missingFrom(attributes, level));
      },
    },
  ];
}
