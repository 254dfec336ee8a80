// Stores what a feed returns by the rules of order-ingest: shipped only rises, and open plus shipped only falls.
import type { OrderSnapshot, ReturnSnapshot } from "@shelfsync/domain";
import type { HasOrders, OrderFeed, OrderPage } from "@shelfsync/ports";

import type { Shop } from "./shop";

const stored = (cursor: unknown): unknown => JSON.parse(JSON.stringify(cursor));

function merge(before: OrderSnapshot | undefined, next: OrderSnapshot): OrderSnapshot {
  if (!before) return next;
  if (before.status === "cancelled" && next.shippingInDoubt) return before;
  const lines = before.lines.map((line) => {
    const { openQuantity = 0, shippedQuantity = 0 } = next.lines.find((l) => l.lineId === line.lineId) ?? {};
    const shipped = Math.max(line.shippedQuantity, shippedQuantity);
    const total = Math.min(line.openQuantity + line.shippedQuantity, openQuantity + shippedQuantity);
    return { ...line, shippedQuantity: shipped, openQuantity: Math.max(0, total - shipped) };
  });
  const handling = next.handling ? { ...before.handling, ...next.handling } : before.handling;
  return { ...next, lines, handling, status: before.status === "active" ? next.status : before.status };
}

export class OrderBook {
  readonly orders = new Map<string, OrderSnapshot>();
  /** The units open or shipped after each page, to show that none was ever let go early. */
  readonly heldAfterPage: number[] = [];
  coveredUntil: Date | undefined;
  private cursor: unknown = null;
  private returnCursor: unknown = null;
  private feed: OrderFeed;

  constructor(
    private readonly client: HasOrders,
    private readonly shop: Shop,
  ) {
    this.feed = client.orderFeed(shop.connection);
  }

  /** Forgets all that was not committed. */
  restart(): void {
    this.feed = this.client.orderFeed(this.shop.connection);
  }

  async page(): Promise<OrderPage> {
    const now = this.shop.now();
    const page = await this.feed.read({
      now,
      cursor: this.cursor,
      activeOrders: async (stage) =>
        [...this.orders.values()].filter(
          ({ status, lines }) =>
            status === "active" && lines.some((l) => l.openQuantity > 0) === (stage === "open"),
        ),
    });
    expect(page.orders.length).toBeLessThan(1200);
    expect(Number(page.coveredUntil ?? 0)).toBeLessThanOrEqual(Number(now));
    for (const order of page.orders)
      this.orders.set(order.orderId, merge(this.orders.get(order.orderId), order));
    this.cursor = stored(page.cursor);
    this.coveredUntil = page.coveredUntil ?? this.coveredUntil;
    const { open, shipped } = this.units();
    this.heldAfterPage.push(open + shipped);
    return page;
  }

  async poll(afterMs = 10_000): Promise<OrderPage[]> {
    this.shop.pass(afterMs);
    const pages = [await this.page()];
    while (pages.at(-1)?.more) pages.push(await this.page());
    return pages;
  }

  async returns(): Promise<ReturnSnapshot[]> {
    const feed = this.client.returnFeed(this.shop.connection);
    const returns: ReturnSnapshot[] = [];
    for (let more = true; more;) {
      const page = await feed.read({ cursor: this.returnCursor, now: this.shop.now() });
      returns.push(...page.returns);
      this.returnCursor = stored(page.cursor);
      more = page.more;
    }
    return returns;
  }

  units(): { open: number; shipped: number } {
    const lines = [...this.orders.values()].flatMap((order) => order.lines);
    return {
      open: lines.reduce((sum, line) => sum + line.openQuantity, 0),
      shipped: lines.reduce((sum, line) => sum + line.shippedQuantity, 0),
    };
  }
}
