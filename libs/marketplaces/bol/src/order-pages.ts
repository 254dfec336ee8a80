// Turns pages of the order list into snapshots, with a detail call only for an order that has changed.
import type { OrderSnapshot } from "@shelfsync/domain";
import {
  byOrderId,
  hasVendorId,
  joinOrders,
  type List,
  type OrderQuery,
  type Orders,
  type UnclearItem,
  unreadableItem,
  VendorError,
  type VendorRequest,
} from "@shelfsync/ports";

import { type Api, readEach } from "./api";
import { asItemFault } from "./faults";
import { getOrder, isCurrent, isOurs, type ListedOrder, listOrders, recalled } from "./order";
import { salvageCandidates } from "./order-offers";
import { readOrder } from "./order-reading";
import { recentCache } from "./recent";

const REMEMBERED_ORDERS = 10_000;
/** Any other text could make another path of the request. */
const ORDER_ID = /^[\w-]{1,40}$/;
const UNLISTED_PER_SWEEP = 100;

type Query = Omit<OrderQuery, "cursor">;

interface Findings {
  /** All but the orders that are stored as they are. Memory never hides one, as a page may not get committed. */
  readonly found: Orders;
  /** Those that were neither stored as open nor seen by this process. */
  readonly unseenOrders: OrderSnapshot[];
}

const openOrders = async ({ activeOrders }: Query): Promise<Map<string, OrderSnapshot>> =>
  byOrderId(await activeOrders("open"));

export class OrderPages {
  // These only save calls, so losing an entry loses nothing. A snapshot is kept only if it was read without a doubt.
  private readonly snapshots = recentCache<OrderSnapshot>(REMEMBERED_ORDERS);
  private readonly seenAtMs = recentCache<number>(5 * REMEMBERED_ORDERS);
  private readonly failedBefore = recentCache<true>(REMEMBERED_ORDERS);

  constructor(private readonly api: Api) {}

  /** Only an empty page is the end. */
  list(filter: VendorRequest["query"], page: number): Promise<List<ListedOrder>> {
    return listOrders(this.api, filter, page);
  }

  async examine(page: List<ListedOrder>, query: Query): Promise<Findings> {
    const unseenOrders: OrderSnapshot[] = [];
    const open = page.items.length > 0 ? await openOrders(query) : undefined;
    const readings = await readEach(page.items, async (listed): Promise<Orders> => {
      const { orderId, orderItems } = listed;
      const isBols = orderItems.items.length > 0 && !orderItems.items.some(isOurs);
      if (isBols && orderItems.unreadable.length === 0) return { orders: [] };
      const stored = open?.get(orderId);
      const isUnseen = !stored && this.seenAtMs.peek(orderId) === undefined;
      const found = stored && isCurrent(stored, listed) ? undefined : await this.read(listed, stored, query);
      if (found && isUnseen) unseenOrders.push(...found.orders);
      this.seenAtMs.set(orderId, query.now.getTime());
      return found ?? { orders: [] };
    });
    const unclear = await readEach(page.unreadable, async (odd) =>
      unreadableItem(odd, { offerIds: await salvageCandidates(this.api, odd) }),
    );
    return { found: joinOrders([...readings, { orders: [], unclear }]), unseenOrders };
  }

  /** Stored open orders that no list has shown since then: they were handled, unseen, too long ago for it. */
  async readUnlisted(sinceMs: number, query: Query): Promise<Orders> {
    const seenAtMs = ({ orderId }: OrderSnapshot): number => this.seenAtMs.peek(orderId) ?? 0;
    const unseen = (await query.activeOrders("open"))
      .filter((order) => seenAtMs(order) < sinceMs)
      .sort((a, b) => seenAtMs(a) - seenAtMs(b));
    const readings = await readEach(unseen.slice(0, UNLISTED_PER_SWEEP), async (stored) => {
      const found = await this.read(recalled(stored.orderId), stored, query);
      this.seenAtMs.set(stored.orderId, query.now.getTime());
      return found;
    });
    return joinOrders(readings);
  }

  async reread(items: readonly UnclearItem[], query: Query): Promise<Orders> {
    const open = await openOrders(query);
    const readings = await readEach(items.filter(hasVendorId), async ({ id, retry }) => {
      const details = await getOrder(this.api, id).catch(asItemFault);
      const sources = { listed: recalled(id, retry), details, stored: open.get(id), now: query.now };
      const found = await readOrder(this.api, sources);
      // Only the list has a state, and this one is old. It no longer matters once the counts leave no unit to ship.
      const isOver = found.orders.every(({ lines }) => lines.every((line) => line.openQuantity === 0));
      return { ...found, unclear: found.unclear.filter(({ code }) => !isOver || code !== "unknown-state") };
    });
    return joinOrders(readings);
  }

  async lookUp(orderIds: readonly string[], query: Query): Promise<OrderSnapshot[]> {
    const open = await openOrders(query);
    const ids = [...new Set(orderIds)].filter((id) => ORDER_ID.test(id));
    const readings = await readEach(ids, async (id) => {
      const details = await getOrder(this.api, id).catch(asItemFault);
      if (details instanceof VendorError) return [];
      // No list has said that the seller ships it.
      if (details.orderItems.items.some((item) => item.fulfilmentMethod === undefined)) return [];
      // What is remembered is now the older reading.
      this.snapshots.delete(id);
      const found = await readOrder(this.api, {
        listed: recalled(id),
        details,
        stored: open.get(id),
        now: query.now,
      });
      return found.unclear.length === 0 ? found.orders : [];
    });
    return readings.flat();
  }

  private async read(listed: ListedOrder, stored: OrderSnapshot | undefined, query: Query): Promise<Orders> {
    const { orderId } = listed;
    const remembered = this.snapshots.get(orderId);
    if (remembered && isCurrent(remembered, listed)) return { orders: [remembered] };
    const details = await getOrder(this.api, orderId).catch(asItemFault);
    // Most faults pass, so the page gets one more try before the order has to do without its details.
    if (details instanceof VendorError && details.kind === "unknown" && !this.failedBefore.get(orderId)) {
      this.failedBefore.set(orderId, true);
      throw details;
    }
    const found = await readOrder(this.api, { listed, details, stored, now: query.now });
    const [order] = found.orders;
    if (order && found.unclear.length === 0) this.snapshots.set(orderId, order);
    else this.snapshots.delete(orderId);
    return found;
  }
}
