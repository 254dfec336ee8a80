// Each policy is made anew for one SKU. The market and the product's own policies are those of `replay`.
import { mirroring, simulate, splitting } from "@shelfsync/domain";

import { CHANNELS, unitsOf } from "./demand.ts";

const DELAY_MS = 15 * 60_000;
const [SKU, WAREHOUSE] = ["sku", "main"];
const everywhere = (value) => Array(CHANNELS).fill(value);

/** Trades each SKU on its own. A marketplace `nets` a late write against its sales since, or `overwrites` them. */
export function tradeAll(skus, { policyFor, buffer = 0 }, lateWrites) {
  const startMs = Math.min(...skus.map(({ orders }) => orders[0]?.atMs ?? Infinity));
  const targets = Array.from({ length: CHANNELS }, (_, channel) => ({
    account: String(channel),
    sku: SKU,
    parts: [{ sku: SKU, unitsPerItem: 1 }],
    warehouses: [WAREHOUSE],
    rules: { buffer, percent: 100, cap: null },
    delayMs: DELAY_MS,
  }));
  const total = { possible: 0, sold: 0, oversold: 0 };
  for (const { onHand, orders } of skus.filter((sku) => sku.orders.length > 0)) {
    const events = orders.map(({ atMs, channel, quantity }) => ({
      kind: "order",
      atMs,
      through: channel,
      items: quantity,
    }));
    const opening = [{ sku: SKU, warehouse: WAREHOUSE, units: onHand }];
    const { sold, oversold } = simulate(
      { startMs, endMs: orders.at(-1).atMs, opening, targets, events, lateWrites },
      policyFor(orders),
    );
    total.possible += Math.min(onHand, unitsOf(orders));
    total.sold += sold;
    total.oversold += oversold;
  }
  return total;
}

export const mirror = (buffer) => ({ buffer, policyFor: () => mirroring });

export const mirrorEvery = (periodMs) => ({
  policyFor: () => (nowMs, offers) =>
    offers.some(({ sold }) => sold > 0)
      ? { writes: [], againAtMs: (Math.floor(nowMs / periodMs) + 1) * periodMs }
      : { writes: offers.map(({ mirrored }) => mirrored) },
});

export function split(safety, skus) {
  const accountOrders = accountOrdersOf(skus);
  return { policyFor: () => splitting(safety, accountOrders) };
}

/**
 * Knows the size of every order that is still to come, but not its time or channel. It mirrors if they all fit. If not, it
 * keeps back a third of what the others add to the largest, up to two thirds of the stock.
 */
export const foresight = {
  policyFor:
    (orders) =>
    (nowMs, [{ available }]) => {
      const coming = orders.filter(({ atMs }) => atMs >= nowMs);
      const besideLargest = unitsOf(coming) - Math.max(0, ...coming.map(({ quantity }) => quantity));
      const keptBack = unitsOf(coming) <= available ? 0 : Math.round(besideLargest / 3);
      return { writes: everywhere(Math.max(Math.ceil(available / CHANNELS), available - keptBack)) };
    },
};

const APPEAL_ORDERS = 1000;

/** How many each channel had of the latest orders before a time. Lines with one time and channel are one order. */
function accountOrdersOf(skus) {
  const distinct = new Map(
    skus.flatMap(({ orders }) => orders).map((line) => [`${line.atMs}/${line.channel}`, line]),
  );
  const orders = [...distinct.values()].sort((a, b) => a.atMs - b.atMs);
  const counts = [everywhere(0)];
  for (const { channel } of orders) counts.push(counts.at(-1).with(channel, counts.at(-1)[channel] + 1));
  return (account, nowMs) => {
    let [low, high] = [0, orders.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (orders[middle].atMs < nowMs) low = middle + 1;
      else high = middle;
    }
    const from = Math.max(0, low - APPEAL_ORDERS);
    return counts[low][account] - counts[from][account];
  };
}
