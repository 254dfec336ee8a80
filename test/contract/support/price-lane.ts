// Does a price lane's work on a shop that sells OVEN and PAN at 1,299 roubles.
import type { HasPrices, Price, PriceVerdict, PriceWrite } from "@shelfsync/ports";

import { shopOn } from "./shop";

export const rub = (priceMinor: number, crossedOutMinor: number | null = null): Price => ({
  priceMinor,
  crossedOutMinor,
  currency: "RUB",
});

export type PriceLane = Awaited<ReturnType<typeof priceLane>>;

export async function priceLane(marketplace: string, client: HasPrices, behaviour = {}) {
  const shop = await shopOn(marketplace, behaviour);
  const writer = client.priceWriter(shop.connection);
  const reader = client.priceReader(shop.connection);
  const targets = new Map<string, string>();
  const target = (sku: string): string => targets.get(sku) ?? sku;

  async function list(...offers: ({ sku: string } & Record<string, unknown>)[]): Promise<void> {
    const listed = await shop.list(...offers.map((offer) => ({ priceMinor: 1299_00, ...offer })));
    for (const { sku, ids } of listed) targets.set(sku, String(ids.nmId ?? ids.offerId));
  }

  /** One write, after the attempt that a slow limit may need for reading. */
  async function send(...writes: PriceWrite[]) {
    const write = () => writer.write(writer.pick(writes), shop.connection.call);
    const verdicts = await write();
    return verdicts.values().some(({ code }) => code === "discount-read") ? write() : verdicts;
  }

  /** Asks once, as a process that has just started would. */
  function settleAfresh(verdict: PriceVerdict | undefined, ...writes: PriceWrite[]) {
    if (verdict?.status !== "pending") throw new Error(`No ticket in ${JSON.stringify(verdict)}`);
    return client.priceWriter({ ...shop.connection }).tickets!.settle(verdict.ticket, writes);
  }

  /** Writes and settles until no write may go again at once. The verdicts are in the order of the writes. */
  async function deliver(...writes: PriceWrite[]): Promise<(PriceVerdict | undefined)[]> {
    const verdicts = new Map<string, PriceVerdict>();
    const verdictOf = (write: PriceWrite) => verdicts.get(write.target);
    for (let waiting = writes; waiting.length > 0;) {
      const batch = writer.pick(waiting.slice(0, writer.maxItems));
      for (const write of batch) verdicts.delete(write.target);
      for (const entry of await writer.write(batch, shop.connection.call)) verdicts.set(...entry);
      for (let polls = 0; polls < 5; polls += 1) {
        const open = batch.filter((write) => verdictOf(write)?.status === "pending");
        const verdict = open[0] && verdictOf(open[0]);
        if (verdict?.status !== "pending") break;
        shop.pass(writer.tickets!.intervalMs);
        for (const entry of await writer.tickets!.settle(verdict.ticket, open)) verdicts.set(...entry);
      }
      waiting = waiting.filter((write) => {
        const verdict = verdictOf(write);
        return !batch.includes(write) || (verdict?.status === "deferred" && verdict.retryInMs === 0);
      });
    }
    return writes.map(verdictOf);
  }

  await list({ sku: "OVEN" }, { sku: "PAN" });
  return {
    shop,
    writer,
    reader,
    target,
    list,
    send,
    settleAfresh,
    deliver,
    statuses: async (...writes: PriceWrite[]) => (await deliver(...writes)).map((verdict) => verdict?.status),
    write: (sku: string, price: Price, previousMinor: number | null = 1299_00): PriceWrite => ({
      ...client.priceRules.round(price),
      target: target(sku),
      previousMinor,
    }),
    live: async (sku: string) => (await reader.read([target(sku)])).get(target(sku)),
    edit: (sku: string, change: object) =>
      shop.control("PATCH", "offers", { account: "shop", sku, ...change }),
    configure: (change: object) => shop.control("PATCH", "accounts/shop", change),
    paths: async () => (await shop.calls()).map((call) => call.path),
  };
}
