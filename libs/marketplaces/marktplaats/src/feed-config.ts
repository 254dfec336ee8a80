import { lenient, parseReply, type Send, VendorError } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, unredacted } from "./api";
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
export const withoutAddresses = (text: string): string => text.replace(/https?:\/\/\S+/g, "[address]");

export async function announce(api: Api, feedUrl: string, send: Send): Promise<void> {
  if (!isWebAddress(feedUrl) || feedUrl.length > MAX_URL_LENGTH) {
    const message = `Marktplaats fetches a feed from an HTTP(S) address of up to ${MAX_URL_LENGTH} characters`;
    throw new VendorError("refused", "invalid-feed-url", message);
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
