import { z } from "zod";

import { ok, timeMs } from "../core/call";
import { iso, MINUTE_MS } from "../core/time";
import { type Acknowledge, ACKNOWLEDGEMENTS } from "./acknowledgements";
import type { Files } from "./files";
import type { AmazonAccount, Country } from "./settings";
import { patchBody, type Submissions } from "./submissions";
import { commaList, onlyStore, type Operation, parse, rate, refuse } from "./wire";

const FEEDS = "/feeds/2021-06-30";
const FEED_TYPE = "JSON_LISTINGS_FEED";
const PROCESSING_MS = 2 * MINUTE_MS;

interface Feed {
  readonly feedId: string;
  readonly feedType: string;
  readonly createdTime: string;
  readonly processingStatus: string;
  readonly processingEndTime?: string;
  readonly resultFeedDocumentId?: string;
}

interface Job {
  readonly feed: Feed;
  readonly country: Country;
  readonly arrivalKey: number;
  /** Undefined if the file as a whole is refused. */
  readonly messages?: z.infer<typeof message>[];
  readonly ignored: boolean;
}

const message = patchBody.extend({
  messageId: z.int().positive(),
  sku: z.string(),
  operationType: z.literal("PATCH"),
});
const feedFile = z.object({
  header: z.object({ sellerId: z.string(), version: z.literal("2.0") }),
  messages: z.array(message).min(1).max(25_000),
});
const newFeed = z.object({
  feedType: z.enum([FEED_TYPE, ACKNOWLEDGEMENTS]),
  marketplaceIds: z.array(z.string()),
  inputFeedDocumentId: z.string(),
});

const feedFilters = z.object({
  feedTypes: commaList,
  createdSince: timeMs.default(0),
  createdUntil: timeMs.default(Infinity),
  pageSize: z.coerce.number().int().min(1).max(100).default(10),
  skipped: z.number().default(0),
});

export function feedOperations(
  account: AmazonAccount,
  files: Files,
  submissions: Submissions,
  acknowledge: Acknowledge,
): Operation[] {
  const feeds = account.table<Feed>("feeds");
  const { sellerId } = account.row;

  const schedule = account.agenda.define("feed", ({ feed, country, arrivalKey, ...job }: Job, atMs) => {
    const { feedId } = feed;
    const outcome = account.behaviour.feedOutcome;
    if (outcome === "cancelled") {
      feeds.put(feedId, { ...feed, processingStatus: "CANCELLED" });
      return;
    }
    const all = outcome === "bad-header" ? undefined : job.messages;
    const messages = all?.slice(0, outcome === "fatal" ? all.length / 2 : undefined) ?? [];
    const refused = messages.flatMap(({ messageId, sku, productType, patches }) => {
      const submission = { sku, productType, patches, country, arrivalKey };
      const [first] = submissions.check(submission);
      if (!first && !job.ignored) submissions.apply(submission, atMs);
      return first
        ? [{ messageId, sku, code: first.code, severity: first.severity, message: first.message }]
        : [];
    });
    const issues = all ? refused : [{ code: "4002008", severity: "ERROR", message: "The file is invalid" }];
    const summary = {
      errors: issues.length,
      warnings: 0,
      messagesProcessed: messages.length,
      messagesAccepted: messages.length - refused.length,
      messagesInvalid: refused.length,
    };
    const result = JSON.stringify({ header: { sellerId, version: "2.0", feedId }, issues, summary });
    const resultFeedDocumentId =
      outcome === "fatal" ? undefined : files.add("application/json", Buffer.from(result));
    const processingStatus = outcome === "fatal" ? "FATAL" : "DONE";
    feeds.put(feedId, { ...feed, processingStatus, resultFeedDocumentId });
  });

  const scheduleAcknowledgements = account.agenda.define(
    "acknowledgements",
    ({ feed, xml, ignored }: { feed: Feed; xml: string; ignored: boolean }, atMs) => {
      const outcome = account.behaviour.feedOutcome;
      const ended = { ...feed, processingEndTime: iso(atMs) };
      if (outcome === "cancelled" || outcome === "fatal") {
        feeds.put(feed.feedId, { ...ended, processingStatus: outcome.toUpperCase() });
        return;
      }
      const report = acknowledge(outcome === "bad-header" ? "" : xml, ignored, atMs);
      const resultFeedDocumentId = files.add("text/xml", Buffer.from(report));
      feeds.put(feed.feedId, { ...ended, processingStatus: "DONE", resultFeedDocumentId });
    },
  );

  return [
    {
      route: `GET ${FEEDS}/feeds`,
      rate: rate(0.0222, 10),
      run({ query }) {
        const asked: object =
          typeof query.nextToken === "string"
            ? (JSON.parse(Buffer.from(query.nextToken, "base64url").toString()) as object)
            : query;
        const { feedTypes, createdSince, createdUntil, pageSize, skipped } = parse(feedFilters, asked);
        const found = [...feeds.rows.values()].filter(({ feedType, createdTime }) => {
          const createdMs = Date.parse(createdTime);
          return feedTypes.includes(feedType) && createdMs >= createdSince && createdMs <= createdUntil;
        });
        const end = skipped + pageSize;
        const nextToken = Buffer.from(JSON.stringify({ ...asked, skipped: end })).toString("base64url");
        return ok({
          feeds: found.slice(skipped, end),
          nextToken: found.length > end ? nextToken : undefined,
        });
      },
    },
    {
      route: `POST ${FEEDS}/documents`,
      rate: rate(0.5, 15),
      run(call) {
        const feedDocumentId = files.add(parse(z.object({ contentType: z.string() }), call.body).contentType);
        return ok({ feedDocumentId, url: files.link(feedDocumentId, "PUT").url }, 201);
      },
    },
    {
      route: `POST ${FEEDS}/feeds`,
      rate: rate(0.0083, 15),
      run(call) {
        const { feedType, marketplaceIds, inputFeedDocumentId } = parse(newFeed, call.body);
        const country = onlyStore(account, marketplaceIds);
        const text = files.uploaded(inputFeedDocumentId) ?? refuse(400, "Nothing was uploaded");
        const { arrivalKey, ignored } = call;
        const feedId = String(arrivalKey);
        const feed = { feedId, feedType, createdTime: iso(account.now()), processingStatus: "IN_QUEUE" };
        const delayMs = account.scaled(PROCESSING_MS) + account.row.applyDelayMs;
        if (feedType === ACKNOWLEDGEMENTS) {
          feeds.put(feedId, feed);
          scheduleAcknowledgements({ feed, xml: text, ignored }, delayMs);
          return ok({ feedId }, 202);
        }
        if (account.limits.takeFromWindow(FEED_TYPE, { count: 5, perMs: 5 * MINUTE_MS }).waitMs > 0) {
          account.logs.counters.tooManyRequests++;
          refuse(429, "The quota for this feed type is spent");
        }
        const file = feedFile.safeParse(JSON.parse(text)).data;
        const messages = file?.header.sellerId === sellerId ? call.surviving(file.messages) : undefined;
        feeds.put(feedId, feed);
        schedule({ feed, country, arrivalKey, messages, ignored }, delayMs);
        return ok({ feedId }, 202);
      },
    },
    {
      route: `GET ${FEEDS}/feeds/*`,
      rate: rate(2, 15),
      run: (_call, feedId) => ok(feeds.rows.get(feedId) ?? refuse(404, "There is no such feed")),
    },
    {
      route: `GET ${FEEDS}/documents/*`,
      rate: rate(0.0222, 10),
      run: (_call, feedDocumentId) => ok({ feedDocumentId, ...files.link(feedDocumentId) }),
    },
  ];
}
