// Each policy is made anew for one SKU. See `trade` for what it answers.
import {
  allocate,
  applyStockRules,
  reviewAfterMs,
  SALES_MEMORY_MS,
  SALES_REMEMBERED,
} from "@shelfsync/domain";

import { CHANNELS, unitsOf } from "./demand.ts";
import { DELAY_MS } from "./market.ts";

const everywhere = (value) => Array(CHANNELS).fill(value);

export const mirror = (buffer) => () => ({
  decide: (_nowMs, available) => ({
    writes: everywhere(applyStockRules(available, { buffer, percent: 100, cap: null })),
  }),
});

export const mirrorEvery = (periodMs) => () => ({
  decide: (nowMs, available, sale) =>
    sale
      ? { writes: [], againAtMs: (Math.floor(nowMs / periodMs) + 1) * periodMs }
      : { writes: everywhere(Math.max(0, available)) },
});

/** The product's own rules, with the ledger's part played by `wroteAtMs`. `appealAt` looks only at earlier orders. */
export const split =
  (safety, appealAt) =>
  ({ onHand }) => {
    const channels = everywhere().map(() => ({
      share: null,
      sales: [],
      wroteAtMs: -Infinity,
      value: onHand,
    }));
    let reviewAtMs = Infinity;
    return {
      decide(nowMs, available, sale) {
        if (sale) channels[sale.channel].sales.push({ atMs: nowMs, units: sale.units });
        const mirrored = Math.max(0, available);
        const appeal = appealAt(nowMs);
        const claimants = channels.map(({ share, sales, wroteAtMs, value }, index) => ({
          mirrored,
          share,
          sold: sale?.channel === index ? sale.units : 0,
          cancelled: 0,
          settled: nowMs >= wroteAtMs + DELAY_MS,
          mayShow: nowMs >= wroteAtMs + DELAY_MS ? value : null,
          reachable: true,
          empty: false,
          sales: sales.slice(-SALES_REMEMBERED).filter(({ atMs }) => atMs > nowMs - SALES_MEMORY_MS),
          accountOrders: appeal[index],
        }));
        const shares = allocate(
          claimants,
          [{ units: available, unitsPerItem: new Map(everywhere(1).entries()) }],
          { delayMs: DELAY_MS, safety },
          nowMs,
        );
        const writes = channels.map((channel, index) => {
          const [before, share] = [channel.share, shares[index]];
          channel.share = share;
          if (share ? share.writtenAtMs === before?.writtenAtMs : !before && !sale) return undefined;
          channel.wroteAtMs = nowMs;
          return (channel.value = share?.quantity ?? mirrored);
        });
        const settling = channels.filter(({ share }) => share && !share.settled);
        // As in the bridge, a review that is due sooner stands, and a sold-out SKU gets none.
        const reviewsAtMs = shares
          .filter((share) => share && available > 0)
          .map((share) => nowMs + reviewAfterMs(share));
        reviewAtMs = Math.min(reviewAtMs > nowMs ? reviewAtMs : Infinity, ...reviewsAtMs);
        return {
          writes,
          againAtMs: Math.min(reviewAtMs, ...settling.map(({ wroteAtMs }) => wroteAtMs + DELAY_MS)),
        };
      },
    };
  };

/**
 * Knows the size of every order that is still to come, but not its time or channel. It mirrors if they all fit. If not, it
 * keeps back half of what the others add to the largest, up to two thirds of the stock.
 */
export const foresight = ({ orders }) => ({
  decide(nowMs, available) {
    const coming = orders.filter(({ atMs }) => atMs >= nowMs);
    const besideLargest = unitsOf(coming) - Math.max(0, ...coming.map(({ quantity }) => quantity));
    const keptBack = unitsOf(coming) <= available ? 0 : Math.round(besideLargest / 2);
    return { writes: everywhere(Math.max(0, Math.ceil(available / CHANNELS), available - keptBack)) };
  },
});

const APPEAL_ORDERS = 1000;

/** How many each channel had of the latest orders before a time. Lines with one time and channel are one order. */
export function appealOf(skus) {
  const distinct = new Map(
    skus.flatMap(({ orders }) => orders).map((line) => [`${line.atMs}/${line.channel}`, line]),
  );
  const orders = [...distinct.values()].sort((a, b) => a.atMs - b.atMs);
  const counts = [everywhere(0)];
  for (const { channel } of orders) counts.push(counts.at(-1).with(channel, counts.at(-1)[channel] + 1));
  return (nowMs) => {
    let [low, high] = [0, orders.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (orders[middle].atMs < nowMs) low = middle + 1;
      else high = middle;
    }
    const from = Math.max(0, low - APPEAL_ORDERS);
    return counts[low].map((count, channel) => count - counts[from][channel]);
  };
}
