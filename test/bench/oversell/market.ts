// One SKU on channels that act on each write after a delay. Orders are known at once, and writes are confirmed at once.
import { CHANNELS, unitsOf } from "./demand.ts";

export const DELAY_MS = 15 * 60_000;

/**
 * A channel lowers its own number with each sale. When a write lands, one that `nets` takes off what it has sold since the
 * write was sent, and one that `overwrites` does not. A policy's `decide` gives a number or undefined for each channel,
 * and when it wants to decide again. It starts with time enough for its first writes to settle.
 */
function trade({ onHand, orders }, startMs, policy, behaviour) {
  const channels = Array.from({ length: CHANNELS }, () => ({ shown: onHand, sold: 0, writes: [] }));
  let available = onHand;
  let wakeAtMs = startMs - 4 * DELAY_MS;

  function decide(nowMs, sale) {
    const { writes, againAtMs = Infinity } = policy.decide(nowMs, available, sale);
    for (const [index, value] of writes.entries())
      if (value !== undefined)
        channels[index].writes.push({ value, landsAtMs: nowMs + DELAY_MS, soldBefore: channels[index].sold });
    wakeAtMs = againAtMs;
  }

  for (const { atMs, channel: index, quantity } of orders) {
    while (wakeAtMs <= atMs) decide(wakeAtMs);
    const channel = channels[index];
    while (channel.writes[0]?.landsAtMs <= atMs) {
      const { value, soldBefore } = channel.writes.shift();
      channel.shown = behaviour === "nets" ? Math.max(0, value - (channel.sold - soldBefore)) : value;
    }
    const units = Math.min(quantity, channel.shown);
    if (units === 0) continue;
    channel.shown -= units;
    channel.sold += units;
    available -= units;
    decide(atMs, { channel: index, units });
  }
  return { sold: onHand - Math.max(0, available), oversold: Math.max(0, -available) };
}

export function tradeAll(skus, newPolicy, behaviour) {
  const startMs = Math.min(...skus.map(({ orders }) => orders[0]?.atMs ?? Infinity));
  const total = { possible: 0, sold: 0, oversold: 0 };
  for (const sku of skus) {
    const { sold, oversold } = trade(sku, startMs, newPolicy(sku), behaviour);
    total.possible += Math.min(sku.onHand, unitsOf(sku.orders));
    total.sold += sold;
    total.oversold += oversold;
  }
  return total;
}
