import {
  databaseNow,
  inOrderLine,
  lockOrderBook,
  readActiveOrders,
  readFeedState,
  readUnparkableOrders,
  saveClarity,
  saveOrderCursor,
  saveOrderPlan,
  saveQuietPoll,
  takeDueUnclearItems,
  type FeedState,
  type Sql,
} from "@shelfsync/catalog";
import {
  planOrders,
  withoutIdleNotices,
  type Order,
  type OrderChange,
  type OrderSnapshot,
} from "@shelfsync/domain";
import { VendorError, type OrderFeed, type OrderPage, type OrderQuery, type Orders } from "@shelfsync/ports";
import { inSpan, meter, SECONDS_BUCKETS } from "@shelfsync/runtime";
import { assertFence, type AccountContext } from "@shelfsync/workers";

import type { LookUp } from "./pace-look-ups";
import type { Poll } from "./pace-polls";
import { storableOrders } from "./storable";
import { unshippedAt } from "./unshipped-at";

/** How much reading of blank pages a crash may lose. */
const UNSAVED_MS = 500;
/** Reading this many would delay the other accounts of a batch (G8). */
const MANY_ORDERS = 500;
const APART_MS = 120_000;
const UNPARK_BATCH = 1000;
const REREAD_BATCH = 20;

interface PollState extends FeedState {
  /** What is stored as open had not shipped by then. Unknown until this process has read the feed to its end. */
  readonly openAt: Date | undefined;
}

const orderEvents = meter().createCounter("shelfsync_order_events", {
  description: "What happened to orders, by type.",
});

const orderDelay = meter().createHistogram("shelfsync_order_delay_seconds", {
  description: "From an order being placed to its being stored.",
  advice: { explicitBucketBoundaries: SECONDS_BUCKETS },
});

export function orderReader(
  context: AccountContext,
  feed: OrderFeed,
  lagMs: number | undefined,
): { poll: Poll; lookUp: LookUp } {
  const { database, account, clock, log, signal } = context;
  const activeOrders: OrderQuery["activeOrders"] = async (stage) => {
    const orders = await readActiveOrders(database, account, stage);
    if (orders.length > MANY_ORDERS) context.standApart(APART_MS);
    return orders;
  };
  let openAt: Date | undefined;
  orderEvents.add(0, { marketplace: account.marketplace, type: "placed" });

  async function readToEnd(laneIsWaiting: () => boolean): Promise<void> {
    let begunAt: Date | undefined;
    while (!signal.aborted) {
      const state = { ...(await readFeedState(database, account)), openAt };
      begunAt ??= state.now;
      const askedAtMs = clock.nowMs();
      const page = await readNews(state);
      const polledAt = new Date(state.now.getTime() + clock.nowMs() - askedAtMs);
      await commitPage(context, state, page, polledAt, laneIsWaiting());
      if (page.more) continue;
      openAt = unshippedAt({ ...feed, lagMs }, begunAt, account.speed);
      if (state.unclearDue.includes("order")) await rereadUnclear(state);
      return;
    }
  }

  /** Between polls, never beside one, so that a feed is not asked two things at once. Its failure is not the feed's. */
  async function rereadUnclear(state: FeedState): Promise<void> {
    const items = await takeDueUnclearItems(database, account, "order", REREAD_BATCH);
    try {
      await commitOrders(
        context,
        { ...state, openAt: undefined },
        await feed.reread(items, { now: state.now, activeOrders }),
      );
    } catch (error) {
      if (!(error instanceof VendorError)) throw error;
      log.warn({ vendor_code: error.code }, "could not read unclear orders again");
    }
  }

  /** Reads on past pages that have nothing to store but their cursor. */
  async function readNews({ orderCursor, now, connectedAt }: FeedState): Promise<OrderPage> {
    const untilMs = clock.nowMs() + UNSAVED_MS;
    for (let cursor = orderCursor; ;) {
      const page = await feed.read({ cursor, now, activeOrders });
      const isBlank = page.more && hasNoOrders(page) && !page.coveredUntil;
      if (!isBlank || !connectedAt || clock.nowMs() > untilMs) return page;
      // As the database would give it back.
      cursor = JSON.parse(JSON.stringify(page.cursor));
    }
  }

  /** It claims no coverage and moves no cursor, so it may run beside a poll. */
  const lookUp: LookUp = async (orderIds) => {
    const state = { ...(await readFeedState(database, account)), openAt };
    // The first poll sets the time before which a shipment moves no stock.
    if (!state.connectedAt) return;
    const orders = (await feed.lookUp?.(orderIds, { now: state.now, activeOrders })) ?? [];
    if (orders.length > 0) await commitOrders(context, state, { orders });
  };

  const poll: Poll = async (laneIsWaiting) => {
    try {
      await inSpan("poll orders", { tenant: account.tenantId, account: account.account }, () =>
        readToEnd(laneIsWaiting),
      );
    } catch (error) {
      // A linked line applies itself even while the marketplace cannot be reached.
      if (error instanceof VendorError) await unparkLines(context);
      throw error;
    }
  };
  return { poll, lookUp };
}

/** Orders, reservations, sequences and the cursor commit together, or not at all. */
async function commitPage(
  context: AccountContext,
  state: PollState,
  page: OrderPage,
  polledAt: Date,
  laneIsWaiting: boolean,
): Promise<void> {
  const { cursor, coveredUntil } = page;
  const connectedAt = state.connectedAt ?? state.now;
  const position = {
    cursor,
    coverage: coveredUntil && { until: coveredUntil, polledAt },
    connectedAt,
    wakesLanes: laneIsWaiting && coveredUntil !== undefined,
  };
  if (hasNoOrders(page) && (await saveQuietPoll(context.database, context.account, position, context.fence)))
    return;
  // Before any coverage is claimed: a listing that was just linked must not go on sale ahead of its orders (G4).
  if (coveredUntil) await unparkLines(context);
  await commitOrders(context, state, page, (sql) => saveOrderCursor(sql, context.account, position));
}

function hasNoOrders({ orders, unclear = [], settledIds = [] }: Orders): boolean {
  return orders.length + unclear.length + settledIds.length === 0;
}

/** What cannot be read is stored with the rest, so that coverage never passes an order that left no trace (G4). */
async function commitOrders(
  context: AccountContext,
  { connectedAt, now, openAt }: PollState,
  page: Orders,
  alongside?: (transaction: Sql) => Promise<unknown>,
): Promise<void> {
  const { orders, unclear, understoodIds } = storableOrders(page);
  await applySnapshots(context, orders, connectedAt ?? now, openAt, async (sql, stored) => {
    const clarity = { unclear: withoutIdleNotices(unclear, stored), understoodIds };
    await saveClarity(sql, context.account, "order", clarity);
    await alongside?.(sql);
  });
}

async function unparkLines(context: AccountContext): Promise<void> {
  for (;;) {
    const orders = await readUnparkableOrders(context.database, context.account, UNPARK_BATCH);
    if (orders.length === 0) return;
    const { connectedAt, now } = await readFeedState(context.database, context.account);
    // An order is a valid snapshot of itself.
    if ((await applySnapshots(context, orders, connectedAt ?? now)) === 0) return;
  }
}

/** Returns how many orders changed. */
async function applySnapshots(
  context: AccountContext,
  snapshots: readonly OrderSnapshot[],
  connectedAt: Date,
  openAt?: Date,
  alongside?: (transaction: Sql, stored: ReadonlyMap<string, Order>) => Promise<unknown>,
): Promise<number> {
  const { database, account, fence } = context;
  const transact = (): Promise<readonly OrderChange[]> =>
    database.transaction(async (sql) => {
      await assertFence(sql, fence);
      const book =
        snapshots.length > 0 ? await lockOrderBook(sql, account, snapshots, connectedAt) : undefined;
      const plan = book && planOrders(book, snapshots, await databaseNow(sql), openAt);
      if (plan) await saveOrderPlan(sql, account, plan);
      const stored = new Map(book?.orders);
      for (const { order } of plan?.changes ?? []) stored.set(order.orderId, order);
      await alongside?.(sql, stored);
      return plan?.changes ?? [];
    });
  const changes = await (snapshots.length > 0 ? inOrderLine(account.tenantId, transact) : transact());
  for (const change of changes) report(context, change, connectedAt);
  return changes.length;
}

function report({ log, account }: AccountContext, { order, events }: OrderChange, connectedAt: Date): void {
  // What was placed before the account was connected is not late.
  if (events.includes("placed") && order.placedAt >= connectedAt) {
    const seconds = Math.max(0, Date.now() - order.placedAt.getTime()) / 1000;
    orderDelay.record(seconds, { marketplace: account.marketplace });
  }
  for (const type of events) orderEvents.add(1, { marketplace: account.marketplace, type });
  log.debug({ order: order.orderId, events }, "order");
  if (!events.includes("placed") && !events.includes("matched")) return;
  for (const { offerId, sku, oversoldQuantity, openQuantity } of order.lines) {
    if (oversoldQuantity > 0) log.warn({ order: order.orderId, sku, quantity: oversoldQuantity }, "oversold");
    if (sku === null && openQuantity > 0)
      log.warn({ order: order.orderId, offer: offerId }, "parked an order line");
  }
}
