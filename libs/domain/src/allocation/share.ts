// One target's part of scarce stock.
//
// A marketplace lowers its own number with each sale, and may lay a late write over that. So a target can sell what it
// showed before a write, and then all of the write too. Both count against the stock until the write has settled, and a
// share runs down without being written again. Only zero is always free to write.

import type { Sale } from "./scarcity";

export interface Share {
  /** What the target should show: its last write, less what it has surely sold of that. */
  readonly quantity: number;
  /** Its rivals show some of the same units. Nothing is then handed over, so it has nothing lingering and counts as settled. */
  readonly overlapping: boolean;
  /** What it may still sell of earlier figures. Null if that is not known, as just after mirroring. */
  readonly lingering: number | null;
  /** Sales that the marketplace may or may not have taken off `quantity`. */
  readonly doubtful: number;
  /** Names its last write. It rises with each. */
  readonly writtenAtMs: number;
  readonly settled: boolean;
}

export interface Claimant {
  /** What it would show if it had the stock to itself. */
  readonly mirrored: number;
  /** Null while it mirrors. */
  readonly share: Share | null;
  /** Items ordered on it, and items cancelled, since the last review. */
  readonly sold: number;
  readonly cancelled: number;
  /** The most that our writes can have left on it, pending and unknown ones included. Null while one is within its delay. */
  readonly mayShow: number | null;
  /** The share's write is confirmed, the delay has passed since, and the orders up to then are known. */
  readonly settled: boolean;
  /** It shows nothing, and no write of ours is left that could change that. */
  readonly empty: boolean;
  /** False while writes do not get through, so that it goes on showing what it does. */
  readonly reachable: boolean;
  /** Its recent sales, in items. */
  readonly sales: readonly Sale[];
  /** How many of the seller's latest orders, for any product, came through its account. */
  readonly accountOrders: number;
}

/** The most that the target can yet sell. */
export function exposure({ quantity, lingering }: Share): number {
  return quantity + (lingering ?? Infinity);
}

/** Its units are its own, and on sale nowhere else. */
export const isExclusive = (share: Share | null): share is Share & { overlapping: false } =>
  share !== null && !share.overlapping;

/** Buyers move, a rush ends and sales fade without any change to a SKU, so a settled share is reviewed after this long. */
export const reviewAfterMs = ({ overlapping }: Share): number => (overlapping ? 24 : 6) * 3_600_000;

export const nextWriteAtMs = (before: Share | null, nowMs: number): number =>
  Math.max(nowMs, (before?.writtenAtMs ?? 0) + 1);

/** Takes in what has happened since the last review, for a target whose stock is all split. */
export function advanceShare({ share, sold, cancelled, mayShow, settled, empty }: Claimant): Share {
  if (!isExclusive(share)) {
    const writtenAtMs = share?.writtenAtMs ?? 0;
    return { quantity: 0, overlapping: false, lingering: mayShow, doubtful: 0, writtenAtMs, settled: false };
  }
  const ofEarlier = Math.min(sold, share.lingering ?? Infinity);
  const quantity = Math.max(0, share.quantity - (sold - ofEarlier));
  const earlier = settled || empty ? 0 : share.lingering === null ? mayShow : share.lingering - ofEarlier;
  return {
    quantity,
    overlapping: false,
    // A marketplace may put cancelled units back on sale by itself.
    lingering: earlier === null ? null : earlier + cancelled,
    doubtful: Math.min(quantity, share.doubtful + ofEarlier),
    writtenAtMs: share.writtenAtMs,
    settled: share.settled || settled,
  };
}

export function writeShare(before: Share, quantity: number, nowMs: number): Share {
  return {
    quantity,
    overlapping: false,
    lingering: before.lingering === null ? null : exposure(before),
    doubtful: 0,
    writtenAtMs: nextWriteAtMs(before, nowMs),
    settled: false,
  };
}
