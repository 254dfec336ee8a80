// Feeds, and JSON_LISTINGS_FEED among them: many patches in one file.
import {
  asNotSent,
  DAY_MS,
  lenient,
  type Limit,
  listOf,
  parseReply,
  readCache,
  type Send,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { download, JSON_TYPE, type Link, linkSchema, transfer, type Upload } from "./files";
import { GRACE_MS, LIMITS } from "./limits";
import type { Store } from "./stores";
import type { Change } from "./submit";

export const FEEDS = "/feeds/2021-06-30";
/** For the probes, which may send no feed of their own. */
export const LAST_FEED_KEY = "last-feed";

const slotSchema = z.object({ feedDocumentId: z.string(), url: z.string() });
const statusSchema = z.object({ processingStatus: z.string(), resultFeedDocumentId: lenient(z.string()) });
const resultSchema = z.object({
  issues: listOf(
    z.object({
      messageId: lenient(z.int()),
      sku: lenient(z.string()),
      code: lenient(wireId),
      severity: z.string(),
      message: lenient(z.string()),
    }),
  ),
  summary: lenient(z.object({ messagesProcessed: z.int() })),
});

export const problemSchema = z.object({ code: z.string(), message: z.string() });
const outcomeSchema = z.object({
  /** Set if no part of the file was applied. */
  failure: problemSchema.optional(),
  refusals: z.array(problemSchema.extend({ sku: z.string() })),
});
type FeedOutcome = z.infer<typeof outcomeSchema>;

export const feedGraceKey = (feedId: string): string => `feed-grace/${feedId}`;

export const hasEnded = (status: string): boolean => ["DONE", "CANCELLED", "FATAL"].includes(status);

/** Returns the feed's id. Only the last request changes anything. `limits` are those of its type alone. */
export async function startFeed(
  api: Api,
  { feedType, storeId, limits = [] }: { feedType: string; storeId: string; limits?: readonly Limit[] },
  file: Upload,
  send: Send,
): Promise<string> {
  const request = {
    path: `${FEEDS}/documents`,
    body: { contentType: file.contentType },
    limits: [LIMITS.feedSlot],
  };
  const slot = await api.call({ ...request, method: "POST" }, slotSchema).catch(asNotSent);
  await transfer(api, slot.url, file).catch(asNotSent);
  const body = { feedType, marketplaceIds: [storeId], inputFeedDocumentId: slot.feedDocumentId };
  const { feedId } = await api.call(
    { method: "POST", path: `${FEEDS}/feeds`, body, limits: [...limits, LIMITS.feedStart] },
    z.object({ feedId: wireId }),
    send,
  );
  return feedId;
}

/** Returns the feed's id. */
export async function sendFeed(
  api: Api,
  store: Store,
  changes: ReadonlyMap<string, Change>,
  send: Send,
): Promise<string> {
  const messages = [...changes].map(([sku, change], index) => ({
    messageId: index + 1,
    sku,
    operationType: "PATCH",
    ...change,
  }));
  const body = { header: { sellerId: api.sellerId, version: "2.0" }, messages };
  const feed = { feedType: "JSON_LISTINGS_FEED", storeId: store.id, limits: [LIMITS.listingsFeed] };
  const feedId = await startFeed(api, feed, { contentType: JSON_TYPE, body }, send);
  // A result need not name the SKU of a message.
  await api.connection.cache.set(`feed-skus/${feedId}`, [...changes.keys()], DAY_MS);
  await api.connection.cache.set(LAST_FEED_KEY, feedId, 20 * DAY_MS);
  return feedId;
}

export const feedStatus = (api: Api, feedId: string): Promise<z.infer<typeof statusSchema>> =>
  api.get(`${FEEDS}/feeds/${encodeURIComponent(feedId)}`, [LIMITS.feedStatus], statusSchema);

export const feedResultLink = (api: Api, documentId: string): Promise<Link> =>
  api.get(`${FEEDS}/documents/${encodeURIComponent(documentId)}`, [LIMITS.feedResult], linkSchema);

async function readResult(api: Api, feedId: string, documentId: string): Promise<FeedOutcome> {
  const file = await download(api, await feedResultLink(api, documentId));
  const { issues, summary } = parseReply(resultSchema, file);
  const skus = (await readCache(api.connection, `feed-skus/${feedId}`, z.array(z.string()))) ?? [];
  const errors = issues.items
    .filter((issue) => issue.severity === "ERROR")
    .map(({ code = "feed-error", message = "Amazon gave no reason", ...at }) => ({ ...at, code, message }));
  return {
    failure:
      summary?.messagesProcessed === 0 ? errors.find((issue) => issue.messageId === undefined) : undefined,
    refusals: errors.flatMap(({ messageId = 0, sku = skus[messageId - 1], code, message }) =>
      sku === undefined ? [] : { sku, code, message },
    ),
  };
}

/** Undefined until the feed has ended. What the outcome does not refuse still has to be read back. */
export async function feedOutcome(api: Api, feedId: string): Promise<FeedOutcome | undefined> {
  const key = `feed-outcome/${feedId}`;
  const known = await readCache(api.connection, key, outcomeSchema);
  if (known) return known;
  const { processingStatus: status, resultFeedDocumentId } = await feedStatus(api, feedId);
  if (!hasEnded(status)) return undefined;
  let outcome: FeedOutcome = { refusals: [] };
  if (status === "CANCELLED")
    outcome.failure = { code: status, message: "The feed was cancelled before it ran" };
  else if (resultFeedDocumentId !== undefined) outcome = await readResult(api, feedId, resultFeedDocumentId);
  await api.connection.cache.set(feedGraceKey(feedId), {}, GRACE_MS);
  await api.connection.cache.set(key, outcome, DAY_MS);
  return outcome;
}
