import { LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL } from "@shelfsync/catalog";
import { topics } from "@shelfsync/events";
import { runLane } from "@shelfsync/lanes";
import { couplingOf, foldDesired, observeBacklog, priceValue, readOrderFreshnessMs } from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";
import type { Service } from "@shelfsync/runtime";
import { serveAccounts } from "@shelfsync/workers";

import { pricePolicy } from "./price-policy";

export async function start(service: Service): Promise<void> {
  const orderFreshnessMs = readOrderFreshnessMs();
  const database = await serveAccounts(service, {
    name: "price-sync",
    topic: topics.desiredPrices,
    marketplaces: MARKETPLACES,
    wakeChannels: [LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL],
    consume: (sql, records) => foldDesired(sql, "price", records, priceValue),
    work(context, marketplace) {
      const link = context.link("price");
      const writer = marketplace.priceWriter(link);
      const coupling = couplingOf(writer, marketplace, orderFreshnessMs);
      return runLane(
        context,
        link,
        pricePolicy(context, writer, marketplace.priceReader(link), marketplace.priceRules, coupling),
      );
    },
  });
  observeBacklog(database, "price");
}
