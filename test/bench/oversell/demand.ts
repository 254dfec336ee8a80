// Each workload is a list of SKUs: { onHand, orders: [{ atMs, channel, quantity }] }, with the orders in time order.
import { readFileSync } from "node:fs";

import { parse } from "csv-parse/sync";

import { exponential, pick, seeded } from "../support/random.ts";

export const CHANNELS = 3;
const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];

function readCsv(path, columns) {
  const rows = parse(readFileSync(path), { columns: true, bom: true, skip_empty_lines: true });
  const missing = columns.filter((column) => !(column in (rows[0] ?? {})));
  if (missing.length > 0) throw new Error(`${path} needs rows with the columns ${missing.join(", ")}.`);
  return rows;
}

/** An invoice goes to one channel, drawn evenly. Cancellations and corrections are not demand, and are left out. */
export function recordedDemand(ordersPath, catalogPath, seed) {
  const random = seeded(seed);
  const channels = new Map();
  const skus = new Map(
    readCsv(catalogPath, ["sku", "on_hand"]).map((row) => [
      row.sku,
      { onHand: Number(row.on_hand), orders: [] },
    ]),
  );
  for (const [index, line] of readCsv(ordersPath, ["order_id", "placed_at", "sku", "quantity"]).entries()) {
    const [atMs, quantity] = [
      Date.parse(line.placed_at.replace(/^(\S+) (\d\d:\d\d(:\d\d)?)$/, "$1T$2Z")),
      Number(line.quantity),
    ];
    if (Number.isNaN(atMs + quantity))
      throw new Error(`Row ${index + 1} of ${ordersPath} has no time or no quantity.`);
    if (!channels.has(line.order_id)) channels.set(line.order_id, Math.floor(random() * CHANNELS));
    if (quantity > 0)
      skus.get(line.sku)?.orders.push({ atMs, channel: channels.get(line.order_id), quantity });
  }
  return [...skus.values()].map((sku) => ({ ...sku, orders: sku.orders.sort((a, b) => a.atMs - b.atMs) }));
}

export const unitsOf = (orders) => orders.reduce((sum, { quantity }) => sum + quantity, 0);

/** As in the recorded catalog, the stock is a half to one and a half times the demand. */
const stocked = (orders, random) => ({
  orders,
  onHand: Math.round(unitsOf(orders) * (0.5 + random())),
});

/**
 * Seven trading days of ten hours: a few SKUs sell often and most seldom. `pace` multiplies their rates. Each has one of
 * four pack sizes, by `packOdds`, and an order's packs follow a power law whose `tail` is heavier the nearer it is to 1.
 */
export function generatedWeek(seed, { pace = 1, packOdds = [5, 2, 2, 1], tail = 0.7, mostPacks = 100 } = {}) {
  const random = seeded(seed);
  return Array.from({ length: 2000 }, () => {
    const gapMs = (70 * HOUR_MS) / pace / Math.min(150, 2 / (1 - random()) ** 0.9);
    const pack = [1, 2, 6, 12][pick(random, packOdds)];
    const orders = [];
    for (
      let openMs = exponential(random, gapMs);
      openMs < 70 * HOUR_MS;
      openMs += exponential(random, gapMs)
    ) {
      const atMs = openMs + Math.floor(openMs / (10 * HOUR_MS)) * 14 * HOUR_MS;
      orders.push({
        atMs,
        channel: pick(random, [5, 3, 2]),
        quantity: pack * Math.min(mostPacks, Math.floor(1 / (1 - random()) ** tail)),
      });
    }
    return stocked(orders, random);
  });
}

/** After a quiet day, orders jump unannounced to between one and four a minute for each SKU, and fade over six hours. */
export function flashSale(seed) {
  const random = seeded(seed);
  return Array.from({ length: 100 }, () => {
    const peakGapMs = MINUTE_MS / (1 + 3 * random());
    const appeal = Array.from({ length: CHANNELS }, () => 0.2 + random());
    const share = (atMs) => (atMs < 0 ? 0.005 : Math.exp(-atMs / (3 * HOUR_MS)));
    const orders = [];
    for (let atMs = -24 * HOUR_MS; atMs < 6 * HOUR_MS; atMs += exponential(random, peakGapMs))
      if (random() < share(atMs))
        orders.push({ atMs, channel: pick(random, appeal), quantity: 1 + pick(random, [8, 1.5, 0.5]) });
    return stocked(orders, random);
  });
}
