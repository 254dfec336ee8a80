// The bridge's part in a simulation. Orders are known at once, and every write is confirmed at once.

import { allocate } from "../allocation/allocate";
import { poolsOf } from "../allocation/pools";
import type { Sale } from "../allocation/scarcity";
import { reviewAfterMs, type Claimant, type Share } from "../allocation/share";
import { recentSales, type SimulatedOffer } from "./offer";

interface Decision {
  /** For each offer, a quantity or nothing. */
  readonly writes: readonly (number | undefined)[];
  /** When to decide again, if nothing happens sooner. */
  readonly againAtMs?: number;
}

/** Decides after each event. It may keep state, so it serves one simulation. `salesElsewhere` is by SKU. */
export type StockPolicy = (
  nowMs: number,
  offers: readonly SimulatedOffer[],
  salesElsewhere: ReadonlyMap<string, readonly Sale[]>,
) => Decision;

/** After an order the marketplace has moved its own number, so even the same quantity is written (G3). */
const mirroredWrite = ({ mirrored, written, sold, cancelled }: SimulatedOffer): number | undefined =>
  mirrored !== written || sold + cancelled > 0 ? mirrored : undefined;

export const mirroring: StockPolicy = (_nowMs, offers) => ({ writes: offers.map(mirroredWrite) });

/** How many of the seller's latest orders before a time came through an account. */
export type AccountOrders = (account: string, nowMs: number) => number;

export interface SplittingPolicy extends StockPolicy {
  /** Until then it has done just what mirroring does. */
  hasSplit: boolean;
}

/** Reviews of settled shares are most of the work for goods that nobody orders, and then move no sale. */
export function splitting(
  safety: number,
  accountOrders: AccountOrders,
  reviewsSettled = true,
): SplittingPolicy {
  let shares = new Map<SimulatedOffer, Share>();
  let reviewAtMs = Infinity;

  const decide: StockPolicy = (nowMs, offers, salesElsewhere) => {
    const rivals = offers.filter(({ target }) => !target.alwaysMirrors && target.warehouses.length > 0);
    const before = shares;
    const claimants = rivals.map((offer) =>
      claimantOf(offer, before.get(offer) ?? null, accountOrders(offer.target.account, nowMs), nowMs),
    );
    const draws = rivals.map(({ parts, target: { sku, warehouses } }) => ({
      parts,
      warehouses,
      salesElsewhere: { sku, sales: recentSales(salesElsewhere.get(sku) ?? [], nowMs) },
    }));
    const delayMs = rivals.reduce((most, { target }) => Math.max(most, target.delayMs), 0);
    const allotted = allocate(claimants, poolsOf(draws), { delayMs, safety }, nowMs);

    shares = new Map();
    if (reviewAtMs <= nowMs) reviewAtMs = Infinity;
    for (const [index, offer] of rivals.entries()) {
      const share = allotted[index];
      if (share) shares.set(offer, share);
    }
    policy.hasSplit ||= shares.size > 0;
    const writes = offers.map((offer) => {
      const [share, former] = [shares.get(offer), before.get(offer)];
      if (!share) return former ? offer.mirrored : mirroredWrite(offer);
      const isNew = share.writtenAtMs !== former?.writtenAtMs;
      const settlesAtMs = (isNew ? nowMs : offer.wroteAtMs) + Math.max(1, offer.target.delayMs);
      // As in the bridge, a review that is due sooner stands, and a sold-out SKU gets none.
      if (offer.available > 0 && (reviewsSettled || !share.settled))
        reviewAtMs = Math.min(
          reviewAtMs,
          share.settled ? nowMs + reviewAfterMs(share) : Math.max(nowMs + 1, settlesAtMs),
        );
      return isNew ? Math.min(share.quantity, offer.mirrored) : undefined;
    });
    return { writes, againAtMs: reviewAtMs };
  };
  const policy = Object.assign(decide, { hasSplit: false });
  return policy;
}

function claimantOf(
  offer: SimulatedOffer,
  share: Share | null,
  accountOrders: number,
  nowMs: number,
): Claimant {
  const { mirrored, sold, cancelled, written, wroteAtMs, target } = offer;
  const settled = nowMs >= wroteAtMs + target.delayMs;
  return {
    mirrored,
    share,
    sold,
    cancelled,
    settled,
    mayShow: settled ? written : null,
    reachable: true,
    empty: false,
    sales: recentSales(offer.sales, nowMs),
    accountOrders,
  };
}
