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
  orderGateOf,
  readGateSettings,
  selectDue,
  selectDueAfterPoll,
  selectDueAfterRead,
  stockValue,
  toStockTarget,
  type OrderGate,
} from "@shelfsync/ledger";
import type { Marketplace, StockReader, StockWrite, StockWriter } from "@shelfsync/ports";
import { MARKETPLACES } from "@shelfsync/registry";
import type { Service } from "@shelfsync/runtime";
import { serveAccounts, type AccountContext, type Activity } from "@shelfsync/workers";

import { fallsOnly } from "./falls-only";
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
    activities: (context, marketplace) =>
      deliverStock(context, marketplace, orderGateOf(marketplace, context.account.speed, settings)),
  });
  observeBacklog(database, "stock");
}

function deliverStock(context: AccountContext, marketplace: Marketplace, orderGate: OrderGate): Activity[] {
  const link = context.link("stock");
  const [writer, reader] = [marketplace.stockWriter(link), marketplace.stockReader(link)];
  const gate = selectionBy(orderGate, context, writer, reader);
  const falls = fallsOnly(context, reader, writer.maxQuantity, orderGate.freshMs);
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
      return falls.screen(await gate.due());
    },
    prepare: () => gate.prepare().then(falls.screen),
    toWrite: (row) => ({
      ...toStockTarget(row),
      quantity: Math.min(row.value, writer.maxQuantity),
      urgent: row.urgent,
      previousQuantity: row.previousValue ?? undefined,
    }),
  });
  return [...lane, falls.readings, ...(gate.readings ? [gate.readings] : [])];
}

interface Selection extends Pick<LanePolicy<StockWrite>, "due" | "isWokenWhenDue"> {
  readonly prepare: LanePolicy<StockWrite>["due"];
  readonly readings?: Activity;
}

/** G4: what a figure has to wait for depends on how quickly the marketplace tells of its orders. */
function selectionBy(
  gate: OrderGate,
  context: AccountContext,
  { maxItems, maxQuantity }: StockWriter,
  reader: StockReader,
): Selection {
  const { database, account } = context;
  const lane = { ...account, kind: "stock" } as const;
  switch (gate.kind) {
    // With no orders the marketplace never moves its own number, so nothing waits.
    case "open": {
      const due: Selection["due"] = () => selectDue(database, lane, maxItems);
      return { due, prepare: () => confirmAtCeiling(context, maxQuantity).then(due) };
    }
    // Its orders are listed minutes late, so a figure waits for a reading of the live quantity.
    case "read-back": {
      const readings = readBeforeWrite(context, reader, maxQuantity, gate.freshMs);
      const due: Selection["due"] = () => selectDueAfterRead(database, lane, gate, maxItems);
      const prepare: Selection["due"] = () => {
        context.wake(readings.name);
        return due();
      };
      return { due, prepare, readings };
    }
    // Its orders are up to date, so a figure waits for the next poll, which wakes the lane.
    case "polled": {
      const falls = overdueFalls(context, reader);
      return {
        due: () => selectDueAfterPoll(database, lane, gate, maxItems).then(falls.dropUnchecked),
        prepare: () => selectDueAfterPoll(database, lane, gate, maxItems).then(falls.check),
        isWokenWhenDue: true,
      };
    }
  }
}
