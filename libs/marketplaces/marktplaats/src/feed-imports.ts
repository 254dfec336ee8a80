// Where Marktplaats fetches the feed from, and what it made of it.
import {
  clip,
  deferred,
  HOUR_MS,
  ignore,
  lenient,
  type List,
  listOf,
  parseReply,
  type Problem,
  refusedError,
  rejected,
  type Send,
  unredacted,
  VendorError,
  type Verdict,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, isDenied } from "./api";
import { folded } from "./offer-id";
import { STATES, unknownStatus } from "./status";
import { isWebAddress } from "./terms";

const CONFIG = { path: "/feed/config", media: "feedconfig-v1" };
const MAX_URL_LENGTH = 512;

export const FEED_UNDOES_CALLS =
  'This seller has a feed, whose daily import would undo every write. Disable it, or connect with via "feed"';

const configSchema = z.object({ enabled: z.boolean().nullish(), feedUrl: lenient(z.string()) });

export async function readFeedConfig(api: Api): Promise<z.infer<typeof configSchema>> {
  return parseReply(configSchema, unredacted(await api.request({ ...CONFIG, method: "GET" })));
}

/** The feed's address is its only protection, and the vendor's errors quote it. */
const withoutAddresses = (text: string): string => text.replace(/https?:\/\/\S+/g, "[address]");

export async function announce(api: Api, feedUrl: string, send: Send): Promise<void> {
  if (!isWebAddress(feedUrl) || feedUrl.length > MAX_URL_LENGTH) {
    const message = `Marktplaats fetches a feed from an HTTP(S) address of up to ${MAX_URL_LENGTH} characters`;
    throw refusedError("invalid-feed-url", message);
  }
  const config = await readFeedConfig(api);
  if (config.enabled && config.feedUrl === feedUrl) return;
  try {
    await api.request({ ...CONFIG, method: "POST", body: { enabled: true, feedUrl } }, send);
  } catch (error) {
    throw error instanceof VendorError
      ? new VendorError(error.kind, error.code, withoutAddresses(error.message))
      : error;
  }
}

// What Marktplaats made of a feed.

const importSchema = z.object({ id: wireId, status: z.string(), error: lenient(z.string()) });
export type Import = z.infer<typeof importSchema>;

const importsSchema = listOf(importSchema);

// The counters go by two sets of names, and we need neither.
const errorSchema = z.object({ count: lenient(z.number()), vendorIdsSample: lenient(listOf(wireId)) });
const detailSchema = z.object({ errors: lenient(z.record(z.string(), lenient(errorSchema))) });

/** The newest, if there is any. */
export const readImports = (api: Api): Promise<List<Import>> =>
  api.get("/feed/import", "feedimport.list-v1", importsSchema, { limit: 1 });

export const readImportDetail = (api: Api, id: string): Promise<z.infer<typeof detailSchema>> =>
  api.get(`/feed/import/${encodeURIComponent(id)}/detail`, "feedimportdetail-v2", detailSchema);

/** The value stays in the feed and is checked again, but a person should see it now. */
export const unsettled = (problem: Problem): Verdict => deferred(problem, HOUR_MS, 0);

/** Why we cannot tell whether the newest import is still under way. */
export function importProblem({ items: [newest], unreadable: [odd] }: List<Import>): Problem | undefined {
  if (odd) return { code: "unreadable-import", message: `The newest import cannot be read (${odd.problem})` };
  if (!newest || STATES.import.has(newest.status)) return undefined;
  return { code: clip(newest.status), message: unknownStatus("import", newest.status) };
}

const quote = (words: string): string => clip(withoutAddresses(words));

/** Says why a finished import did not bring an ad to what its row held. */
export async function explainer(
  api: Api,
  { id, status, error }: Import,
): Promise<(vendorId: string) => Verdict> {
  if (STATES.import.get(status) === "refused") {
    const message = `Marktplaats rejected the whole feed in import ${id}: ${quote(error ?? "")}`;
    return () => rejected(status, message);
  }
  // The detail only explains, so the ads that did arrive are confirmed without it.
  const detail = await readImportDetail(api, id).catch(ignore(isDenied));
  const errors = Object.entries(detail?.errors ?? {}).map(([words, entry]) => ({
    words,
    count: entry?.count ?? Infinity,
    vendorIds: entry?.vendorIdsSample?.items ?? [],
  }));
  const named = Map.groupBy(
    errors.flatMap(({ words, vendorIds }) => vendorIds.map((vendorId) => ({ vendorId, words }))),
    ({ vendorId }) => folded(vendorId),
  );
  const unsampled = errors.filter(({ count, vendorIds }) => count > vendorIds.length);
  let guess = "It may have skipped the row as unchanged, which keeps an edit made in the portal";
  if (!detail) guess = "Marktplaats gives no detail of it";
  else if (unsampled.length > 0)
    guess = `It may have refused more rows than it names: ${quote(unsampled.map(({ words }) => words).join("; "))}`;

  return (vendorId) => {
    const words = named.get(folded(vendorId))?.map((entry) => entry.words);
    if (words) return rejected("row-failed", `Import ${id}: ${quote(words.join("; "))}`);
    const message = `Import ${id} did not apply this value. ${guess}`;
    return unsettled({ code: "not-imported", message });
  };
}
