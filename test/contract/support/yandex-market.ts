import type { AnyVerdict, StockWrite } from "@shelfsync/ports";
import { yandexMarket } from "@shelfsync/yandex-market";

import { drain, type Shop, shopOn } from "./shop";

export const configure = (shop: Shop, change: object) => shop.control("PATCH", "accounts/shop", change);

/** The id by which the client knows a sandbox location. With groups, only the first is one. */
export const locationId = (shop: Shop, index: number, grouped: boolean): string =>
  `${grouped && index === 0 ? "group-" : ""}${shop.account.locations[index]!.id}`;

/** A business with the locations "main" and "north", which sells MUG and PAN. */
export async function stockLane(behaviour: Record<string, unknown> = {}) {
  const names = ["main", "north"];
  const shop = await shopOn("yandex-market", behaviour, names);
  await shop.list({ sku: "MUG" }, { sku: "PAN" });
  const writer = yandexMarket.stockWriter(shop.connection);
  const reader = yandexMarket.stockReader(shop.connection);
  const tickets = writer.tickets!;

  /** Asks about pending writes as a lane does, until each has a verdict or the ticket is forgotten. */
  async function follow(...writes: StockWrite[]) {
    const verdicts = new Map<string, AnyVerdict>();
    let waitedMs = 0;
    while (verdicts.size < writes.length && waitedMs < tickets.deadlineMs) {
      shop.pass(tickets.intervalMs);
      waitedMs += tickets.intervalMs;
      const pending = writes.filter(({ target }) => !verdicts.has(target));
      for (const entry of await tickets.settle("read-back", pending)) verdicts.set(...entry);
    }
    return { verdicts: writes.map(({ target }) => verdicts.get(target)), waitedMs };
  }

  async function send(...writes: StockWrite[]): Promise<(AnyVerdict | undefined)[]> {
    const verdicts = await drain(shop, writer, writes);
    return writes.map(({ target }) => verdicts.get(target));
  }

  return {
    shop,
    writer,
    send,
    follow,
    write: (sku: string, quantity: number, location = "main"): StockWrite => ({
      ...shop.write(sku, quantity, location),
      location: locationId(shop, names.indexOf(location), behaviour.warehouseGroups === true),
    }),
    /** In the order of the writes. */
    async deliver(...writes: StockWrite[]) {
      const first = await send(...writes);
      const { verdicts } = await follow(...writes.filter((_, index) => first[index]?.status === "pending"));
      return first.map((verdict) => (verdict?.status === "pending" ? verdicts.shift() : verdict));
    },
    async read(...writes: StockWrite[]) {
      const live = await reader.read(writes);
      return writes.map(({ target }) => live.get(target)?.quantity);
    },
  };
}
