import { observeBudgets } from "@shelfsync/budgets";
import { topics } from "@shelfsync/events";
import { observeFleet } from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";
import type { Service } from "@shelfsync/runtime";
import { serveAccounts } from "@shelfsync/workers";

import { compareCatalog } from "./compare-catalog";
import { startDriftCounts } from "./findings";
import { everyPass, keepChecking, keepReading } from "./passes";
import { readBackContent } from "./read-back-content";
import { readBackPrices } from "./read-back-prices";
import { readBackStock } from "./read-back-stock";
import { readBackStranded } from "./read-back-stranded";
import { findUnknownOffers } from "./unknown-offers";

export async function start(service: Service): Promise<void> {
  const database = await serveAccounts(service, {
    name: "reconciler",
    topic: topics.accounts,
    marketplaces: MARKETPLACES,
    activities(context, marketplace) {
      startDriftCounts(context.account.marketplace);
      const link = context.link("read-back");
      const stock = {
        reader: marketplace.stockReader(link),
        maxQuantity: marketplace.stockWriter(link).maxQuantity,
        orderFeed: marketplace.orderFeed?.(link),
      };
      const [directory, contentReader] = [marketplace.directory(link), marketplace.contentReader?.(link)];
      // Separately, because their limits differ: a few price calls an hour must not hold up stock.
      return [
        keepReading(context, "stock", (rows, pace) => readBackStock(context, stock, rows, pace)),
        keepReading(context, "price", (rows, pace) =>
          readBackPrices(context, marketplace.priceReader(link), marketplace.priceRules, rows, pace),
        ),
        ...(contentReader
          ? [keepReading(context, "content", (rows) => readBackContent(context, contentReader, rows))]
          : []),
        keepChecking(context, "reading stranded shares", () => readBackStranded(context, stock.reader)),
        everyPass(context, "catalog", (pace) => compareCatalog(context, marketplace, pace)),
        everyPass(context, "offers", () => findUnknownOffers(context, directory)),
      ];
    },
  });
  observeFleet(database);
  observeBudgets(database);
}
