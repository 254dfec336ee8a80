import { amazon } from "@shelfsync/amazon";
import { bol } from "@shelfsync/bol";
import { LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL } from "@shelfsync/catalog";
import {
  contentValue,
  couplingOf,
  foldDesired,
  observeBacklog,
  readOrderFreshnessMs,
  runLane,
  serveAccounts,
} from "@shelfsync/delivery";
import { topics } from "@shelfsync/events";
import { marktplaats } from "@shelfsync/marktplaats";
import type { HasContent, HasFeed, HasOrders, HasPrices } from "@shelfsync/ports";
import { readHttpSettings, type Service } from "@shelfsync/runtime";

import { contentPolicy } from "./content-policy";
import { serveFeeds } from "./feed/server";
import { tendFeed } from "./feed/tend";
import { keepPublishing } from "./publish";

const marketplaces: Record<string, HasContent & HasPrices & Partial<HasOrders & HasFeed>> = {
  amazon,
  bol,
  marktplaats,
};

export async function start(service: Service): Promise<void> {
  const [orderFreshnessMs, feedSettings] = [readOrderFreshnessMs(), readHttpSettings()];
  const database = await serveAccounts(service, {
    name: "listing-sync",
    topic: topics.desiredListings,
    marketplaces,
    wakeChannels: [LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL],
    async consume(sql, records) {
      for (const [name, ofMarketplace] of Map.groupBy(records, (record) => record.marketplace)) {
        const render = marketplaces[name]?.renderContent;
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
        feed && tendFeed(context, link, feed, feedSettings),
      ]);
    },
  });
  await serveFeeds(service, database, marketplaces, feedSettings);
  observeBacklog(database, "content");
}
