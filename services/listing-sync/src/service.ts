// listing-sync folds the desired-listing topic into the ledger, and runs a content lane for each account that it owns.
// It also creates new offers, and serves the offer feeds that marketplaces fetch.

import { findAccountsToPublish } from "@shelfsync/catalog";
import { topics } from "@shelfsync/events";
import { findDueLanes, LANE_CHANNELS, laneActivities } from "@shelfsync/lanes";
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
import { announcingFeed } from "./feed/announce";
import { PUBLISHING, publishing } from "./publish";

export async function start(service: Service): Promise<void> {
  const [orderFreshnessMs, feedSettings] = [readOrderFreshnessMs(), readHttpSettings()];
  const database = await serveAccounts(service, {
    name: "listing-sync",
    topic: topics.desiredListings,
    marketplaces: MARKETPLACES_WITH_CONTENT,
    channels: LANE_CHANNELS,
    async consume(sql, records) {
      for (const [name, ofMarketplace] of Map.groupBy(records, (record) => record.marketplace)) {
        const render = MARKETPLACES_WITH_CONTENT[name]?.renderContent;
        if (render)
          await foldDesired(sql, "content", ofMarketplace, (record) => contentValue(record, render));
      }
    },
    findDue: async (sql) => [
      ...(await findDueLanes(sql, "content")),
      ...(await findAccountsToPublish(sql)).map((account) => ({ ...account, activity: PUBLISHING })),
    ],
    activities(context, marketplace) {
      const link = context.link("content");
      const writer = marketplace.contentWriter(link);
      const coupling = couplingOf(writer, marketplace, orderFreshnessMs);
      const policy = contentPolicy(context, writer, marketplace.contentReader(link), coupling);
      const [publisher, feed] = [marketplace.publisher(link), marketplace.offerFeed?.(link)];
      return [
        ...laneActivities(context, link, policy),
        publishing(context, link, publisher, marketplace),
        ...(feed ? [announcingFeed(context, link, feed, feedSettings)] : []),
      ];
    },
  });
  await serveFeeds(service, database, MARKETPLACES_WITH_CONTENT, feedSettings);
  observeBacklog(database, "content");
}
