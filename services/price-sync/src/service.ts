import { amazon } from "@shelfsync/amazon";
import { bol } from "@shelfsync/bol";
import { LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL } from "@shelfsync/catalog";
import {
  couplingOf,
  foldDesired,
  observeBacklog,
  priceValue,
  readOrderFreshnessMs,
  runLane,
  serveAccounts,
} from "@shelfsync/delivery";
import { topics } from "@shelfsync/events";
import { marktplaats } from "@shelfsync/marktplaats";
import { ozon } from "@shelfsync/ozon";
import type { HasOrders, HasPrices } from "@shelfsync/ports";
import type { Service } from "@shelfsync/runtime";
import { wildberries } from "@shelfsync/wildberries";
import { yandexMarket } from "@shelfsync/yandex-market";

import { pricePolicy } from "./price-policy";

const marketplaces: Record<string, HasPrices & Partial<HasOrders>> = {
  ozon,
  wildberries,
  "yandex-market": yandexMarket,
  bol,
  amazon,
  marktplaats,
};

export async function start(service: Service): Promise<void> {
  const orderFreshnessMs = readOrderFreshnessMs();
  const database = await serveAccounts(service, {
    name: "price-sync",
    topic: topics.desiredPrices,
    marketplaces,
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
