import {
  DAY_MS,
  ignore,
  isoSeconds,
  isRefusal,
  joinLists,
  lenient,
  type List,
  listOf,
  PAGE_ORDERS,
  paginate,
  sizeOf,
  unlessMissing,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, nextCursor, pagedSchema } from "./api";
import { type Posting, postingSchema } from "./posting";

const LIST_PATH = "/v4/posting/fbs/list";
const UNFULFILLED_PATH = "/v4/posting/fbs/unfulfilled/list";
export const GET_PATH = "/v3/posting/fbs/get";
const PAGE_SIZE = 100;

/** Ozon refuses a range of more than a year. */
const MAX_RANGE_MS = 364 * DAY_MS;
/** Ranges end this far ahead: Ozon's clock may lead ours, and nothing then drops out between two pages. */
const AHEAD_MS = DAY_MS;

const pageSchema = pagedSchema.extend({ postings: listOf(postingSchema) });
// Some accounts are said to get the page inside `result`. Missing that would read as no orders.
const replySchema = pageSchema.extend({ result: pageSchema.nullish() });
const singleSchema = z.object({ result: lenient(postingSchema) });

export type Postings = List<Posting>;

export const searchSchema = z.object({ path: z.string(), filter: z.record(z.string(), z.unknown()) });
export type Search = z.infer<typeof searchSchema>;

/** In whole seconds, which is how Ozon documents the list's filter. */
function ranges(fromMs: number, toMs: number): { from: string; to: string }[] {
  return Array.from({ length: Math.ceil((toMs - fromMs) / MAX_RANGE_MS) }, (_, index) => ({
    from: isoSeconds(fromMs + index * MAX_RANGE_MS),
    to: isoSeconds(Math.min(toMs, fromMs + (index + 1) * MAX_RANGE_MS)),
  }));
}

function lastYear(nowMs: number): { since: string; to: string } {
  return { since: isoSeconds(nowMs + AHEAD_MS - MAX_RANGE_MS), to: isoSeconds(nowMs + AHEAD_MS) };
}

export function placedSince(fromMs: number, nowMs: number): Search[] {
  return ranges(fromMs, nowMs + AHEAD_MS).map(({ from, to }) => ({
    path: LIST_PATH,
    filter: { since: from, to },
  }));
}

export function changedSince(fromMs: number, nowMs: number): Search[] {
  return ranges(fromMs, nowMs + AHEAD_MS).map((range) => ({
    path: LIST_PATH,
    filter: { ...lastYear(nowMs), last_changed_status_date: range },
  }));
}

/** By packing deadline, which for a pre-order lies well ahead. */
export function unfulfilledSince(fromMs: number, nowMs: number, statuses?: readonly string[]): Search[] {
  return ranges(fromMs, nowMs + MAX_RANGE_MS).map(({ from, to }) => ({
    path: UNFULFILLED_PATH,
    filter: { cutoff_from: from, cutoff_to: to, statuses },
  }));
}

/** Of up to 100 orders from the last year. */
export function byOrderNumbers(orderNumbers: readonly string[], nowMs: number): Search {
  return { path: LIST_PATH, filter: { ...lastYear(nowMs), order_numbers: orderNumbers } };
}

export async function searchPage(
  api: Api,
  { path, filter }: Search,
  cursor: string | undefined,
  limit = PAGE_SIZE,
): Promise<z.infer<typeof pageSchema>> {
  const reply = await api.post(
    path,
    { filter, limit, sort_dir: "ASC", cursor, with: { barcodes: true } },
    replySchema,
  );
  return reply.result ?? reply;
}

interface Pagination {
  readonly searches: readonly Search[];
  /** Ozon's place in the first search. */
  readonly cursor?: string | undefined;
}

/** Reads about a page's worth of orders, and says what is left. */
export async function advance(
  api: Api,
  pagination: Pagination,
): Promise<{ postings: Postings; remaining: Pagination }> {
  let postings: Postings = joinLists([]);
  const searches = [...pagination.searches];
  let { cursor } = pagination;
  for (let isFirst = true; searches[0] && sizeOf(postings) < PAGE_ORDERS; isFirst = false) {
    const mayHaveExpired = cursor !== undefined && isFirst;
    const page = await searchPage(api, searches[0], cursor).catch(
      ignore((error) => mayHaveExpired && isRefusal(error)),
    );
    // Without a page, a stored cursor has expired: that search starts again.
    cursor = page && nextCursor(page, cursor);
    if (page) postings = joinLists([postings, page.postings]);
    if (page && cursor === undefined) searches.shift();
  }
  return { postings, remaining: { searches, cursor } };
}

/** A posting's number is its order's with one more part. */
export const orderNumberOf = (postingNumber: string): string => postingNumber.replace(/-\d+$/, "");

/** Every posting of these orders from the last year. */
export async function postingsOfOrders(
  api: Api,
  orderNumbers: readonly string[],
  nowMs: number,
): Promise<Postings> {
  const lists: Postings[] = [];
  for (const numbers of chunk([...new Set(orderNumbers)], 100)) {
    const search = byOrderNumbers(numbers, nowMs);
    for await (const page of paginate("Ozon", (cursor) => searchPage(api, search, cursor), nextCursor))
      lists.push(page.postings);
  }
  return joinLists(lists);
}

/** Undefined if Ozon does not know it, or gives nothing that can be read. */
export async function getPosting(api: Api, postingNumber: string): Promise<Posting | undefined> {
  const body = { posting_number: postingNumber, with: { barcodes: true } };
  return (await api.post(GET_PATH, body, singleSchema).catch(unlessMissing))?.result;
}
