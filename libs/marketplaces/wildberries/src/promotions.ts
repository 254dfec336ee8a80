// A promotion rewrites the card's own discount, and a write of ours would take the card out of it. A regular one
// lists its cards. An auto promotion does not, so there the shape of the change has to tell.
import {
  clip,
  DAY_MS,
  isCheaper,
  isoSeconds,
  lenient,
  type List,
  listOf,
  orEmpty,
  type PriceDifference,
  readCache,
  wireId,
  wireTime,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, parseAnswer, readByOffset } from "./api";
import { MAX_ITEMS } from "./limits";
import { formerDiscount } from "./price-rules";

const PATH = "/api/v1/calendar/promotions";
/** It is not stated whether a promotion must lie within the period asked for, so the period is wide. */
const REACH_MS = 90 * DAY_MS;
const CACHE_KEY = "promotions";

const timeMs = lenient(wireTime.transform(Number));
const promotionSchema = z
  .object({
    id: wireId,
    name: lenient(z.string()),
    type: lenient(z.string()),
    startDateTime: timeMs,
    endDateTime: timeMs,
  })
  .transform(({ id, name, type, startDateTime, endDateTime }) => ({
    id,
    name: clip(name || `promotion ${id}`),
    listsCards: type === "regular",
    startMs: startDateTime ?? 0,
    endMs: endDateTime ?? Number.MAX_SAFE_INTEGER,
  }));
const cachedSchema = z.array(
  z.object({
    id: z.string(),
    name: z.string(),
    listsCards: z.boolean(),
    startMs: z.number(),
    endMs: z.number(),
  }),
);
const entrySchema = z.object({ id: wireId, planPrice: lenient(z.number().positive()) });

const listSchema = z.object({ data: orEmpty(z.object({ promotions: listOf(promotionSchema) })) });
const detailsSchema = z.object({
  data: orEmpty(
    z.object({ promotions: listOf(z.object({ id: wireId, inPromoActionTotal: lenient(z.int()) })) }),
  ),
});
const entriesSchema = z.object({ data: orEmpty(z.object({ nomenclatures: listOf(entrySchema) })) });

export type Promotion = z.infer<typeof promotionSchema>;

/** Those that are running or to come. */
export async function promotionsAt(api: Api, nowMs: number): Promise<Promotion[]> {
  const period = { startDateTime: isoSeconds(nowMs - REACH_MS), endDateTime: isoSeconds(nowMs + REACH_MS) };
  const promotions = await readByOffset("the promotion calendar", async (offset) => {
    const query = { ...period, allPromo: true, limit: MAX_ITEMS, offset };
    return (await api.get(PATH, listSchema, query)).data.promotions;
  });
  return [...promotions.values()].filter(({ endMs }) => endMs > nowMs);
}

/** Leaves out those in which Wildberries counts none of the seller's cards. */
export async function joined(api: Api, promotions: readonly Promotion[]): Promise<Promotion[]> {
  const empty = new Set<string>();
  const ids = promotions.map(({ id }) => id);
  for (const promotionIDs of chunk(ids, 100)) {
    const { items } = (await api.get(`${PATH}/details`, detailsSchema, { promotionIDs })).data.promotions;
    for (const { id, inPromoActionTotal } of items) if (inPromoActionTotal === 0) empty.add(id);
  }
  return promotions.filter(({ id }) => !empty.has(id));
}

/** A page of the cards in a regular promotion. Undefined where Wildberries has no such list. */
export async function entryPage(
  api: Api,
  promotionID: string,
  offset: number,
): Promise<List<z.infer<typeof entrySchema>> | undefined> {
  const path = `${PATH}/nomenclatures`;
  const query = { promotionID, inAction: true, limit: MAX_ITEMS, offset };
  const reply = await api.exchange({ method: "GET", path, query });
  return reply.status === 422 ? undefined : parseAnswer(path, entriesSchema, reply).data.nomenclatures;
}

/** A plain base token has one call an hour, which goes to the list. So every promotion is judged like an auto one. */
async function promotionsOfTheHour(api: Api, nowMs: number): Promise<Promotion[]> {
  let promotions = await readCache(api.connection, CACHE_KEY, cachedSchema);
  if (!promotions) {
    promotions = await promotionsAt(api, nowMs);
    await api.connection.cache.set(CACHE_KEY, promotions, api.limits.calendar.perMs * 1.05);
  }
  return promotions.filter(({ endMs }) => endMs > nowMs).map((each) => ({ ...each, listsCards: false }));
}

const keepsOurBasePrice = ({ wanted, shown }: PriceDifference): boolean =>
  formerDiscount(shown, wanted) !== undefined;

export async function promoted(
  api: Api,
  differences: readonly PriceDifference[],
  now: Date,
): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  const cheaper = differences.filter(isCheaper);
  if (cheaper.length === 0 || api.token.isTest) return names;
  const nowMs = now.getTime();
  const promotions = api.token.isPlainBase
    ? await promotionsOfTheHour(api, nowMs)
    : await joined(api, await promotionsAt(api, nowMs));

  const auto = promotions.find(({ listsCards, startMs }) => !listsCards && startMs <= nowMs);
  if (auto) for (const { target } of cheaper.filter(keepsOurBasePrice)) names.set(target, auto.name);
  // A seller who joins early can have the discount set at once, so those to come count too.
  for (const { id, name } of promotions.filter(({ listsCards }) => listsCards)) {
    const entries = await readByOffset("the promotion calendar", (offset) => entryPage(api, id, offset));
    for (const { target, shown } of cheaper) {
      const entry = entries.get(target);
      if (entry && shown.priceMinor <= Math.ceil(entry.planPrice ?? Infinity) * 100) names.set(target, name);
    }
  }
  return names;
}
