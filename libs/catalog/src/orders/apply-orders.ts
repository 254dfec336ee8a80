// Changes to orders that a person reports, where no feed does.

import { planOrders, type Order, type OrderSnapshot } from "@shelfsync/domain";

import { databaseNow, type AccountKey, type Sql } from "../database";
import { readFeedState } from "./feeds";
import { lockOrderBook, takeOrderTurn } from "./read-order-book";
import { readOrders } from "./read-orders";
import { saveOrderPlan } from "./save-order-plan";

/** On a channel of the seller's own. What ships leaves now. Gives the orders that changed. */
export async function applyOwnOrders(
  transaction: Sql,
  key: AccountKey,
  snapshots: readonly OrderSnapshot[],
): Promise<Order[]> {
  const book = await lockOrderBook(transaction, key, snapshots, new Date(0), false);
  const now = await databaseNow(transaction);
  const plan = planOrders(book, snapshots, now, now);
  await saveOrderPlan(transaction, key, plan);
  return plan.changes.map(({ order }) => order);
}

/** Where a person found the open units of an order that the marketplace has ended in a way that we do not know. */
export type Ending = "never-left" | "left";

/** Ends active orders as cancelled, which frees their open units or takes them off the shelf. Gives those that it ended. */
export async function endOrders(
  transaction: Sql,
  key: AccountKey,
  endings: ReadonlyMap<string, Ending>,
): Promise<Set<string>> {
  await takeOrderTurn(transaction, key.tenantId);
  const stored = await readOrders(transaction, key, [...endings.keys()]);
  const snapshots = stored
    .filter(({ status }) => status === "active")
    .map(({ orderId, placedAt, location, vendorStatus, lines }): OrderSnapshot => ({
      ...{ orderId, placedAt, location, vendorStatus, status: "cancelled" },
      lines: lines.map((line) => ({
        ...line,
        openQuantity: 0,
        shippedQuantity: line.shippedQuantity + (endings.get(orderId) === "left" ? line.openQuantity : 0),
      })),
    }));
  const { connectedAt, now } = await readFeedState(transaction, key);
  const book = await lockOrderBook(transaction, key, snapshots, connectedAt ?? now);
  await saveOrderPlan(transaction, key, planOrders(book, snapshots, now));
  return new Set(snapshots.map(({ orderId }) => orderId));
}
