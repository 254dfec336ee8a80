// stock-sync folds the desired-stock topic into the ledger, and runs a stock lane for each account that it owns.
// Next: libs/delivery/ledger/src/fold.ts.

import { runBreaker } from "@shelfsync/breaker";
import { topics } from "@shelfsync/events";
import { findDueLanes, LANE_CHANNELS, laneActivities, type LanePolicy } from "@shelfsync/lanes";
import {
  confirmAtCeiling,
  foldDesired,
  observeBacklog,
  ORDER_CAUSES,
  readGateSettings,
  selectDue,
  selectDueAfterPoll,
  selectDueAfterRead,
  stockValue,
  toStockTarget,
  type GateSettings,
} from "@shelfsync/ledger";
import type { Marketplace, OrderFeed, StockReader, StockWrite, StockWriter } from "@shelfsync/ports";
import { MARKETPLACES } from "@shelfsync/registry";
import type { Service } from "@shelfsync/runtime";
import { serveAccounts, type AccountContext, type Activity } from "@shelfsync/workers";

import { overdueFalls } from "./overdue-falls";
import { readBeforeWrite } from "./read-before-write";

export async function start(service: Service): Promise<void> {
  const settings = readGateSettings();
  const database = await serveAccounts(service, {
    name: "stock-sync",
    topic: topics.desiredStock,
    marketplaces: MARKETPLACES,
    channels: LANE_CHANNELS,
    consume: (sql, records) => foldDesired(sql, "stock", records, stockValue),
    isUrgent: (record) => record.quantity === 0 || ORDER_CAUSES.has(record.cause),
    findDue: (sql) => findDueLanes(sql, "stock"),
    activities: (context, marketplace) => deliverStock(context, marketplace, settings),
  });
  observeBacklog(database, "stock");
}

function deliverStock(context: AccountContext, marketplace: Marketplace, settings: GateSettings): Activity[] {
  const link = context.link("stock");
  const [writer, reader] = [marketplace.stockWriter(link), marketplace.stockReader(link)];
  const gate = chooseOrderGate(context, { writer, reader, orders: marketplace.orderFeed?.(link) }, settings);
  const lane = laneActivities(context, link, {
    ...gate,
    kind: "stock",
    writer,
    // Every raise waits at the breaker, which holds it only if it is part of a mass change.
    async check() {
      await runBreaker(context, "stock");
      return false;
    },
    async due() {
      // Again, for a sell-out that came during the wait for budget.
      await runBreaker(context, "stock");
      return gate.due();
    },
    toWrite: (row) => ({
      ...toStockTarget(row),
      quantity: Math.min(row.value, writer.maxQuantity),
      urgent: row.urgent,
      previousQuantity: row.previousValue ?? undefined,
    }),
  });
  return gate.readings ? [...lane, gate.readings] : lane;
}

interface OrderGate extends Pick<LanePolicy<StockWrite>, "due" | "prepare" | "isWokenWhenDue"> {
  readonly readings?: Activity;
}

/** G4: what a figure has to wait for depends on how quickly the marketplace tells of its orders. */
function chooseOrderGate(
  context: AccountContext,
  { writer, reader, orders }: { writer: StockWriter; reader: StockReader; orders?: OrderFeed },
  settings: GateSettings,
): OrderGate {
  const { database, account } = context;
  const { maxItems, maxQuantity } = writer;
  const lane = { ...account, kind: "stock" } as const;

  // Open: with no orders the marketplace never moves its own number, so nothing waits.
  if (!orders) {
    const due: OrderGate["due"] = () => selectDue(database, lane, maxItems);
    return { due, prepare: () => confirmAtCeiling(context, maxQuantity).then(due) };
  }

  // Read-back: its orders are listed minutes late, so a figure waits for a reading of the live quantity.
  if (orders.lagMs) {
    const readings = readBeforeWrite(context, reader, maxQuantity, settings.freshMs);
    const due: OrderGate["due"] = () =>
      selectDueAfterRead(database, lane, { ...settings, freshMs: readings.lastMs }, maxItems);
    return {
      due,
      prepare() {
        context.wake(readings.name);
        return due();
      },
      readings,
    };
  }

  // Polled: its orders are up to date, so a figure waits for the next poll, which wakes the lane.
  const falls = overdueFalls(context, reader);
  return {
    due: () => selectDueAfterPoll(database, lane, settings, maxItems).then(falls.dropUnchecked),
    prepare: () => selectDueAfterPoll(database, lane, settings, maxItems).then(falls.check),
    isWokenWhenDue: true,
  };
}
