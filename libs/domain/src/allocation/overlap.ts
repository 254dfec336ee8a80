// Between mirroring and splitting: each target shows all the stock but its rivals' parts of the contested units.
// A large order can still take most of it, and leaves enough for an order that comes elsewhere within the delay.

import { total } from "./scarcity";
import { nextWriteAtMs, type Claimant, type Share } from "./share";
import { weighAmong } from "./weights";

/** A claimant that draws on a pool. */
export interface Member {
  readonly index: number;
  readonly claimant: Claimant;
  readonly unitsPerItem: number;
}

/** The most items that each member may show, by its index. It is never zero, so nothing goes off sale for this. */
export function overlapLimits(
  members: readonly Member[],
  units: number,
  contestedUnits: number,
  nowMs: number,
): [index: number, items: number][] {
  if (contestedUnits === 0) return [];
  const selling = members.filter(({ claimant }) => claimant.mirrored > 0);
  const rivals = selling.map(({ claimant }) => claimant);
  const weightOf = weighAmong(rivals, nowMs);
  const allWeight = total(rivals.map(weightOf));
  return selling.map(({ index, claimant, unitsPerItem }) => {
    const leftToRivals = Math.round(contestedUnits * (1 - weightOf(claimant) / allWeight));
    return [index, Math.max(1, Math.floor((units - leftToRivals) / unitsPerItem))];
  });
}

/** Null if its stock rules keep it within the limit anyway. As with mirroring, it is written again after each sale. */
export function overlappingShare(claimant: Claimant, quantity: number, nowMs: number): Share | null {
  const { mirrored, share, sold, cancelled } = claimant;
  if (quantity >= mirrored) return null;
  if (share?.overlapping && share.quantity === quantity && sold + cancelled === 0) return share;
  const writtenAtMs = nextWriteAtMs(share, nowMs);
  return { quantity, overlapping: true, lingering: 0, doubtful: 0, writtenAtMs, settled: true };
}
