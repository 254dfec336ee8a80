// Reads listings as they are now.
import {
  HOUR_MS,
  lenient,
  listOf,
  mapDefined,
  MINUTE_MS,
  orEmpty,
  readCache,
  refusedError,
  unknownError,
  unlessMissing,
  type Verdict,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, concernsOneItem } from "./api";
import { ceiling, LIMITS } from "./limits";
import { type SkuRef, type Store, storeWithId } from "./stores";

export const PARTICIPATIONS = "/sellers/v1/marketplaceParticipations";
const KEY = "stores";

const participationsSchema = z.object({
  payload: listOf(
    z.object({
      marketplace: z.object({ id: z.string() }),
      participation: lenient(z.object({ isParticipating: z.boolean() })),
    }),
  ),
});

export async function fetchStoreIds(api: Api): Promise<string[]> {
  const { payload } = await api.get(PARTICIPATIONS, [LIMITS.stores], participationsSchema);
  const ids = payload.items.flatMap(({ marketplace, participation }) =>
    participation?.isParticipating === false ? [] : marketplace.id,
  );
  await api.connection.cache.set(KEY, ids, HOUR_MS);
  return ids;
}

/** The seller's European stores but the home store, always in the same order. */
export async function furtherStores(api: Api): Promise<Store[]> {
  const ids = (await readCache(api.connection, KEY, z.array(z.string()))) ?? (await fetchStoreIds(api));
  return ids.toSorted().flatMap((id) => (id === api.home.id ? [] : (storeWithId(id) ?? [])));
}

export const ITEMS = "/listings/2021-08-01/items";
export const SKUS_PER_READ = 20;
const INCLUDED = "summaries,attributes,issues,offers,fulfillmentAvailability";

export type Entry = Record<string, unknown>;
export type Attributes = Record<string, Entry[]>;

export const UNREADABLE: Verdict = {
  status: "deferred",
  code: "unreadable-listing",
  message: "A part of the listing that this write must keep cannot be read",
  retryInMs: 5 * MINUTE_MS,
};

const itemsOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> => listOf(item).transform(({ items }) => items);
const textOr = (fallback: string): z.ZodType<string> =>
  lenient(z.string()).transform((text) => text ?? fallback);

const issueSchema = z.object({
  code: textOr("issue"),
  message: textOr("Amazon gave no reason"),
  severity: textOr("ERROR"),
  attributeNames: lenient(z.array(z.string())),
  enforcements: lenient(z.object({ actions: itemsOf(z.object({ action: lenient(z.string()) })) })),
});
type Issue = z.infer<typeof issueSchema>;
export const issuesSchema = itemsOf(issueSchema);

const entriesSchema = z.array(z.record(z.string(), z.unknown()));

const itemSchema = z.object({
  sku: z.string(),
  summaries: itemsOf(
    z.object({
      productType: lenient(z.string()),
      status: lenient(z.array(z.string())),
      lastUpdatedDate: lenient(z.string()),
    }),
  ),
  // An attribute in a shape of its own is null, and spoils only the writes that need it.
  attributes: orEmpty(
    z.record(
      z.string(),
      z.unknown().transform((given) => entriesSchema.safeParse(given ?? []).data ?? null),
    ),
  ),
  issues: issuesSchema,
  offers: itemsOf(
    z.object({
      marketplaceId: z.string(),
      offerType: z.string(),
      audience: lenient(z.object({ value: lenient(z.string()) })),
      price: lenient(z.object({ currencyCode: z.string(), amount: z.union([z.string(), z.number()]) })),
    }),
  ),
  fulfillmentAvailability: listOf(
    z.object({ fulfillmentChannelCode: z.string(), quantity: z.int().nonnegative().nullish() }),
  ),
});
const pageSchema = z.object({
  items: listOf(itemSchema),
  pagination: lenient(z.object({ nextToken: lenient(z.string()) })),
});

export interface Listing extends z.infer<typeof itemSchema> {
  readonly store: Store;
}

const itemsPath = (api: Api): string => `${ITEMS}/${api.sellerId}`;

export function itemPath(api: Api, sku: string): string {
  // A URL cannot spell these: the request would go to another path.
  if (/^\.{0,2}$/.test(sku) || !sku.isWellFormed())
    throw refusedError("bad-sku", "This SKU cannot be named in a request to Amazon");
  return `${itemsPath(api)}/${encodeURIComponent(sku)}`;
}

/** Without SKUs it gives any of the store's listings. It is not `whole` if it may have left some out. */
export async function search(
  api: Api,
  store: Store,
  skus?: readonly string[],
): Promise<{ listings: Listing[]; whole: boolean }> {
  const query = {
    marketplaceIds: store.id,
    includedData: INCLUDED,
    pageSize: SKUS_PER_READ,
    ...(skus && { identifiers: skus.join(","), identifiersType: "SKU" }),
  };
  const limits = [LIMITS.search, ceiling("get", api.clientId)];
  const { items, pagination } = await api.get(itemsPath(api), limits, pageSchema, query);
  return {
    listings: items.items.map((item) => ({ ...item, store })),
    whole: items.unreadable.length === 0 && !pagination?.nextToken,
  };
}

export async function getListing(api: Api, store: Store, sku: string): Promise<Listing | undefined> {
  const query = { marketplaceIds: store.id, includedData: INCLUDED };
  const limits = [LIMITS.get, ceiling("get", api.clientId)];
  const item = await api.get(itemPath(api, sku), limits, itemSchema, query).catch(unlessMissing);
  if (item && item.sku !== sku)
    throw unknownError("unreadable-reply", "Amazon answered with the listing of another SKU");
  return item && { ...item, store };
}

/** Asks store by store. Only this, and no search, shows that a listing does not exist. */
export async function findListing(api: Api, { sku, store }: SkuRef): Promise<Listing | undefined> {
  let listing = await getListing(api, store ?? api.home, sku);
  if (listing || store) return listing;
  for (const further of await furtherStores(api)) listing ??= await getListing(api, further, sku);
  return listing;
}

/** In a list of identifiers Amazon cuts a SKU at a comma or a semicolon, and turns a plus into a space. */
export const mustBeReadSingly = (sku: string): boolean => /[,;+]/.test(sku);

/** Null stands for a listing that may exist and cannot be read. */
async function readInStore(
  api: Api,
  store: Store,
  skus: readonly string[],
): Promise<Map<string, Listing | null>> {
  const found = new Map<string, Listing | null>();
  const { single = [], listed = [] } = Object.groupBy(new Set(skus), (sku) =>
    mustBeReadSingly(sku) ? "single" : "listed",
  );
  for (const some of chunk(listed, SKUS_PER_READ)) {
    const { listings, whole } = await search(api, store, some);
    for (const listing of listings) found.set(listing.sku, listing);
    // Other signs may be mangled too, so only a plain SKU is taken as absent on the word of a search.
    single.push(...some.filter((sku) => !found.has(sku) && (!whole || /[^\w.-]/.test(sku))));
  }
  for (const sku of single) {
    const listing = await getListing(api, store, sku).catch((error: unknown) => {
      if (concernsOneItem(error)) return null;
      throw error;
    });
    if (listing !== undefined) found.set(sku, listing);
  }
  return found;
}

/** The listing of each item that Amazon says anything of, or null where that cannot be read. */
export async function lookUpListings<Item>(
  api: Api,
  items: readonly Item[],
  skuRefOf: (item: Item) => SkuRef,
): Promise<Map<Item, Listing | null>> {
  const listings = new Map<Item, Listing | null>();
  const read = async (store: Store, wanted: readonly Item[]): Promise<void> => {
    const skus = wanted.map((item) => skuRefOf(item).sku);
    const bySku = await readInStore(api, store, skus);
    for (const item of wanted) {
      const listing = bySku.get(skuRefOf(item).sku);
      if (listing !== undefined) listings.set(item, listing);
    }
  };
  for (const [store, wanted] of Map.groupBy(items, (item) => skuRefOf(item).store ?? api.home))
    await read(store, wanted);
  const elsewhere = (): Item[] => items.filter((item) => !listings.has(item) && !skuRefOf(item).store);
  if (elsewhere().length > 0) for (const store of await furtherStores(api)) await read(store, elsewhere());
  return listings;
}

/** Only those that can be read. */
export async function readListings<Item>(
  api: Api,
  items: readonly Item[],
  skuRefOf: (item: Item) => SkuRef,
): Promise<Map<Item, Listing>> {
  return mapDefined(await lookUpListings(api, items, skuRefOf), (listing) => listing ?? undefined);
}

export const isUnreadable = ({ attributes }: Listing, name: string): boolean => attributes[name] === null;

/** An attribute's entries for the listing's own store. */
export function entriesOf({ attributes, store }: Listing, name: string): Entry[] {
  const entries = Object.hasOwn(attributes, name) ? attributes[name] : undefined;
  return entries?.filter((entry) => (entry.marketplace_id ?? store.id) === store.id) ?? [];
}

export const errorsOn = ({ issues }: Listing, names: readonly string[]): Issue[] =>
  issues.filter(
    (issue) => issue.severity === "ERROR" && issue.attributeNames?.some((name) => names.includes(name)),
  );
