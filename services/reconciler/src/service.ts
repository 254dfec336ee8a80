import { amazon } from "@shelfsync/amazon";
import { bol } from "@shelfsync/bol";
import { serveAccounts } from "@shelfsync/delivery";
import { topics } from "@shelfsync/events";
import { marktplaats } from "@shelfsync/marktplaats";
import { ozon } from "@shelfsync/ozon";
import type { HasContent, HasDirectory, HasOrders, HasPrices, HasStock } from "@shelfsync/ports";
import type { Service } from "@shelfsync/runtime";
import { wildberries } from "@shelfsync/wildberries";
import { yandexMarket } from "@shelfsync/yandex-market";

import { compareCatalog } from "./compare-catalog";
import { startDriftCounts } from "./findings";
import { observeFleet } from "./fleet-gauges";
import { everyPass, keepChecking, keepReading } from "./passes";
import { readBackContent } from "./read-back-content";
import { readBackPrices } from "./read-back-prices";
import { readBackStock } from "./read-back-stock";
import { readBackStranded } from "./read-back-stranded";
import { findUnknownOffers } from "./unknown-offers";

const marketplaces: Record<string, HasDirectory & HasStock & HasPrices & Partial<HasOrders & HasContent>> = {
  ozon,
  wildberries,
  "yandex-market": yandexMarket,
  bol,
  amazon,
  marktplaats,
};

export async function start(service: Service): Promise<void> {
  const database = await serveAccounts(service, {
    name: "reconciler",
    topic: topics.accounts,
    marketplaces,
    async work(context, marketplace) {
      startDriftCounts(context.account.marketplace);
      const link = context.link("read-back");
      const stock = {
        reader: marketplace.stockReader(link),
        maxQuantity: marketplace.stockWriter(link).maxQuantity,
        orderFeed: marketplace.orderFeed?.(link),
      };
      const [directory, contentReader] = [marketplace.directory(link), marketplace.contentReader?.(link)];
      // Apart, because their limits differ: a few price calls an hour must not hold up stock.
      await Promise.all([
        keepReading(context, "stock", (rows, pace) => readBackStock(context, stock, rows, pace)),
        keepReading(context, "price", (rows, pace) =>
          readBackPrices(context, marketplace.priceReader(link), marketplace.priceRules, rows, pace),
        ),
        contentReader &&
          keepReading(context, "content", (rows) => readBackContent(context, contentReader, rows)),
        keepChecking(context, "reading stranded shares", () => readBackStranded(context, stock.reader)),
        everyPass(context, "catalog", (pace) => compareCatalog(context, marketplace, pace)),
        everyPass(context, "offers", () => findUnknownOffers(context, directory)),
      ]);
    },
  });
  observeFleet(database);
}
