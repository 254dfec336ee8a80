// listing-sync folds the desired-listing topic into the ledger, and runs a content lane for each account that it owns.
// It also creates new offers, and serves the offer feeds that marketplaces fetch.

import { LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL } from "@shelfsync/catalog";
import { topics } from "@shelfsync/events";
import { runLane } from "@shelfsync/lanes";
import {
  contentValue,
  couplingOf,
  foldDesired,
  observeBacklog,
  readOrderFreshnessMs,
} from "@shelfsync/ledger";
import { MARKETPLACES_WITH_CONTENT } from "@shelfsync/registry";
import { readHttpSettings, type Service } from "@shelfsync/runtime";
import { serveAccounts } from "@shelfsync/workers";

import { contentPolicy } from "./content-policy";
import { serveFeeds } from "./feed/server";
import { keepFeedAnnounced } from "./feed/announce";
import { keepPublishing } from "./publish";

export async function start(service: Service): Promise<void> {
  const [orderFreshnessMs, feedSettings] = [readOrderFreshnessMs(), readHttpSettings()];
  const database = await serveAccounts(service, {
    name: "listing-sync",
    topic: topics.desiredListings,
    marketplaces: MARKETPLACES_WITH_CONTENT,
    wakeChannels: [LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL],
    async consume(sql, records) {
      for (const [name, ofMarketplace] of Map.groupBy(records, (record) => record.marketplace)) {
        const render = MARKETPLACES_WITH_CONTENT[name]?.renderContent;
        if (render)
          await foldDesired(sql, "content", ofMarketplace, (record) => contentValue(record, render));
      }
    },
    async work(context, marketplace) {
      const link = context.link("content");
      const writer = marketplace.contentWriter(link);
      const coupling = couplingOf(writer, marketplace, orderFreshnessMs);
      const policy = contentPolicy(context, writer, marketplace.contentReader(link), coupling);
      const [publisher, feed] = [marketplace.publisher(link), marketplace.offerFeed?.(link)];
      await Promise.all([
        runLane(context, link, policy),
        keepPublishing(context, link, publisher, marketplace),
        feed && keepFeedAnnounced(context, link, feed, feedSettings),
      ]);
    },
  });
  await serveFeeds(service, database, MARKETPLACES_WITH_CONTENT, feedSettings);
  observeBacklog(database, "content");
}
