// The order acknowledgement feed, which is the only way to cancel.
import { clip, lenient, type Send, wireTime } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { feedResultLink, FEEDS, hasEnded, startFeed } from "../feeds";
import { download } from "../files";
import { LIMITS } from "../limits";
import type { Standing } from "./standing";

const FEED_TYPE = "POST_ORDER_ACKNOWLEDGEMENT_DATA";
const ENTITIES: Readonly<Record<string, string>> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

const listSchema = z.object({
  feeds: z.array(z.object({ processingStatus: z.string(), processingEndTime: lenient(wireTime) })),
  nextToken: lenient(z.string()),
});

const group = (name: string, ...children: string[]): string => `<${name}>${children.join("")}</${name}>`;
const field = (name: string, text: string): string =>
  group(
    name,
    text.replaceAll(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`),
  );

/** Returns the feed's id. */
export function sendCancellation(api: Api, standing: Standing, reason: string, send: Send): Promise<string> {
  const items = standing.openItems.map(({ orderItemId }) =>
    group("Item", field("AmazonOrderItemCode", orderItemId), field("CancelReason", reason)),
  );
  const order = [field("AmazonOrderID", standing.order.orderId), field("StatusCode", "Failure"), ...items];
  const xml = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<AmazonEnvelope xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="amzn-envelope.xsd">',
    group("Header", field("DocumentVersion", "1.01"), field("MerchantIdentifier", api.sellerId)),
    field("MessageType", "OrderAcknowledgement"),
    group("Message", field("MessageID", "1"), group("OrderAcknowledgement", ...order)),
    "</AmazonEnvelope>",
  ].join("\n");
  const file = { contentType: "text/xml; charset=UTF-8", body: Buffer.from(xml) };
  return startFeed(api, { feedType: FEED_TYPE, storeId: standing.storeId }, file, send);
}

/** The first error in a feed's report. A report without one proves nothing. */
export async function errorInReport(
  api: Api,
  documentId: string,
): Promise<{ code: string; message: string } | undefined> {
  const { text } = await download(api, await feedResultLink(api, documentId));
  const result = text.split("<Result>").find((part) => /<ResultCode>\s*Error\s*</.test(part));
  if (result === undefined) return undefined;
  const read = (name: string): string | undefined =>
    new RegExp(`<${name}>([^<]+)<`)
      .exec(result)?.[1]
      ?.trim()
      .replaceAll(/&(lt|gt|amp|quot|apos);/g, (whole, entity: string) => ENTITIES[entity] ?? whole);
  return {
    code: clip(read("ResultMessageCode") ?? "feed-error"),
    message: `Amazon did not cancel it: ${clip(read("ResultDescription") ?? "it gave no reason")}`,
  };
}

/** Whether any such feed that was made in this period is still at work, or was until after `quietSinceMs`. */
export async function isAnyFeedAtWork(
  api: Api,
  { fromMs, untilMs, quietSinceMs }: { fromMs: number; untilMs: number; quietSinceMs: number },
): Promise<boolean> {
  let query: Record<string, string | number> = {
    feedTypes: FEED_TYPE,
    createdSince: new Date(fromMs).toISOString(),
    createdUntil: new Date(untilMs).toISOString(),
    pageSize: 100,
  };
  for (;;) {
    const { feeds, nextToken } = await api.get(`${FEEDS}/feeds`, [LIMITS.feedList], listSchema, query);
    const isAtWork = feeds.some(
      ({ processingStatus, processingEndTime }) =>
        !hasEnded(processingStatus) || (processingEndTime?.getTime() ?? 0) > quietSinceMs,
    );
    if (isAtWork || !nextToken) return isAtWork;
    query = { nextToken };
  }
}
