// Divides scarce units among the targets that sell them. Exclusive shares never add up to more than there is.

import { linkedGroups } from "./linked-groups";
import { overlapLimits, overlappingShare, type Member } from "./overlap";
import {
  contestedUnits,
  rushUnits,
  scarceUnits,
  total,
  type AllocationSettings,
  type Sale,
} from "./scarcity";
import { advanceShare, exposure, isExclusive, writeShare, type Claimant, type Share } from "./share";
import { weighAmong } from "./weights";

/** Units of one part that some targets compete for. */
export interface Pool {
  readonly units: number;
  /** The units that one item takes, by the index of each claimant that draws on it. */
  readonly unitsPerItem: ReadonlyMap<number, number>;
  /** What the seller's own channels have taken. They get no share, but make it scarce sooner. */
  readonly salesElsewhere?: readonly Sale[];
}

interface Seat {
  readonly claimant: Claimant;
  readonly contests: Contest[];
  weight: number;
  share: Share;
  /** What it would get if all shares were dealt anew. */
  fair: number;
}

/** A scarce pool. */
interface Contest {
  readonly units: number;
  readonly rushUnits: number;
  readonly unitsPerItem: Map<Seat, number>;
  /** What its seats take by each measure. Kept up as they change, since a part can be in thousands of bundles (G8). */
  readonly taken: Record<Measure, { units: number; unboundedSeats: number }>;
}

/** A split ends only this far above the threshold, so that it does not flap. */
const RECOVERED = 1.2;
/** A hand-over takes its giver off sale for a delay, so shares may stray this far from fair first. */
const [STARVED, GLUTTED] = [1 / 3, 1.25];

/** Gives each claimant its share, or null if it mirrors. A share has to be written when its `writtenAtMs` is new. */
export function allocate(
  claimants: readonly Claimant[],
  pools: readonly Pool[],
  settings: AllocationSettings,
  nowMs: number,
): (Share | null)[] {
  const seats = new Map<number, Seat>();
  const limits = new Map<number, number>();
  for (const pool of pools) {
    const members = [...pool.unitsPerItem].flatMap(([index, unitsPerItem]) => {
      const claimant = claimants[index];
      return claimant ? [{ index, claimant, unitsPerItem }] : [];
    });
    if (members.length < 2) continue;
    const sales = salesOf(pool, members);
    const contest = contestFor(pool.units, members, sales, settings, nowMs);
    if (!contest) {
      const contested = contestedUnits(pool.units, sales, settings, nowMs);
      for (const [index, items] of overlapLimits(members, pool.units, contested, nowMs))
        limits.set(index, Math.min(items, limits.get(index) ?? Infinity));
      continue;
    }
    for (const { index, claimant, unitsPerItem } of members) {
      const seat = seats.get(index) ?? {
        claimant,
        contests: [],
        weight: 0,
        share: advanceShare(claimant),
        fair: 0,
      };
      seats.set(index, seat);
      seat.contests.push(contest);
      contest.unitsPerItem.set(seat, unitsPerItem);
    }
  }

  for (const seat of seats.values()) tally(seat, 1);
  const write: Write = (seat, quantity) => update(seat, { share: writeShare(seat.share, quantity, nowMs) });
  for (const rivals of linkedGroups([...seats.values()], (seat) => seat.contests)) {
    const weightOf = weighAmong(
      rivals.map(({ claimant }) => claimant),
      nowMs,
    );
    for (const seat of rivals) seat.weight = weightOf(seat.claimant);
    const bestFirst = rivals.sort((a, b) => b.weight - a.weight);
    const open = bestFirst.filter(({ claimant }) => claimant.reachable && claimant.mirrored > 0);
    dealFairly(open);
    withdrawExcess(bestFirst, write);
    stopMirroring(bestFirst, write);
    handOver(open, write);
  }
  return claimants.map(
    (claimant, index) =>
      seats.get(index)?.share ?? overlappingShare(claimant, limits.get(index) ?? Infinity, nowMs),
  );
}

/** In units of the pool's part. */
function salesOf({ salesElsewhere = [] }: Pool, members: readonly Member[]): Sale[] {
  return members
    .flatMap(({ claimant, unitsPerItem }) =>
      claimant.sales.map(({ atMs, units }) => ({ atMs, units: units * unitsPerItem })),
    )
    .concat(salesElsewhere);
}

function contestFor(
  units: number,
  members: readonly Member[],
  sales: readonly Sale[],
  settings: AllocationSettings,
  nowMs: number,
): Contest | undefined {
  // The last bundle is scarce however many units it takes.
  const lastItem = 2 * Math.max(...members.map(({ unitsPerItem }) => unitsPerItem)) - 1;
  const threshold =
    Math.max(lastItem, scarceUnits(sales, settings, nowMs)) *
    (members.some(({ claimant }) => isExclusive(claimant.share)) ? RECOVERED : 1);
  if (units > threshold) return undefined;
  const nothing = (): Contest["taken"][Measure] => ({ units: 0, unboundedSeats: 0 });
  return {
    units: Math.max(0, units),
    rushUnits: rushUnits(sales, settings.delayMs, nowMs),
    unitsPerItem: new Map(),
    taken: { exposed: nothing(), standing: nothing(), dealt: nothing() },
  };
}

type Write = (seat: Seat, quantity: number) => void;

const MEASURES = {
  exposed: ({ share }: Seat): number => exposure(share),
  /** What stays on sale once the writes under way have landed. */
  standing: ({ claimant, share }: Seat): number => (claimant.reachable ? share.quantity : exposure(share)),
  dealt: ({ claimant, share, fair }: Seat): number => (claimant.reachable ? fair : exposure(share)),
};
type Measure = keyof typeof MEASURES;

/** Adds the seat to its contests' totals, or takes it out. */
function tally(seat: Seat, sign: 1 | -1): void {
  for (const measure of Object.keys(MEASURES) as Measure[]) {
    const items = MEASURES[measure](seat);
    for (const { taken, unitsPerItem } of seat.contests) {
      if (items === Infinity) taken[measure].unboundedSeats += sign;
      else taken[measure].units += sign * items * (unitsPerItem.get(seat) ?? 1);
    }
  }
}

function update(seat: Seat, change: Partial<Pick<Seat, "share" | "fair">>): void {
  tally(seat, -1);
  Object.assign(seat, change);
  tally(seat, 1);
}

/** How many more items the seat's pools have room for, once each seat has had its measure. Negative if they are overdrawn. */
function room(seat: Seat, measure: Measure): number {
  const itemsIn = ({ units, unitsPerItem, taken: { [measure]: taken } }: Contest): number =>
    taken.unboundedSeats > 0 ? -Infinity : Math.floor((units - taken.units) / (unitsPerItem.get(seat) ?? 1));
  return Math.min(...seat.contests.map(itemsIn));
}

const surelyShown = ({ share }: Seat): number => share.quantity - share.doubtful;

function dealFairly(open: readonly Seat[]): void {
  for (const [rank, seat] of open.entries()) {
    const left = room(seat, "dealt");
    if (left <= 0) continue;
    const rivals = open
      .slice(rank)
      .filter(({ contests }) => contests.some(({ unitsPerItem }) => unitsPerItem.has(seat)));
    const part = seat.weight / total(rivals.map(({ weight }) => weight));
    update(seat, { fair: Math.min(seat.claimant.mirrored, Math.ceil(left * part)) });
  }
  // What a later seat could not use, as half a bundle, goes back to the best.
  for (const seat of open)
    update(seat, { fair: Math.min(seat.claimant.mirrored, seat.fair + Math.max(0, room(seat, "dealt"))) });
}

/** Zeroes what the stock no longer covers, the weakest sellers first, what cannot be delivered, and what a cancellation has made uncertain. */
function withdrawExcess(bestFirst: readonly Seat[], write: Write): void {
  for (const seat of bestFirst.toReversed().filter(({ claimant }) => isExclusive(claimant.share))) {
    const { quantity } = seat.share;
    const { mirrored, cancelled, reachable, mayShow } = seat.claimant;
    const neverArrived = !reachable && mayShow === 0;
    if (
      cancelled > 0 ||
      (quantity > 0 && (quantity > mirrored || neverArrived || room(seat, "standing") < 0))
    )
      write(seat, 0);
  }
}

/** From the whole stock, or most of it, down to a share of its own, less what a rush will take before that lands. */
function stopMirroring(bestFirst: readonly Seat[], write: Write): void {
  for (const seat of bestFirst.filter(({ claimant }) => !isExclusive(claimant.share))) {
    const left = Math.min(
      ...seat.contests.map(({ units, rushUnits: rush }) => Math.max(0, 1 - rush / Math.max(1, units))),
    );
    // Up to what it shows already, this is a fall. Beyond that it is a raise, which needs units that no other may sell.
    const most = Math.max(
      Math.min(seat.share.lingering ?? Infinity, room(seat, "standing")),
      room(seat, "exposed"),
    );
    write(seat, Math.max(0, Math.min(Math.floor(seat.fair * left), most)));
  }
}

/** Gives free units to the starved. If there are none, it zeroes a giver, whose units are free once that has settled. */
function handOver(open: readonly Seat[], write: Write): void {
  const starved = open
    .filter((seat) => seat.share.settled && surelyShown(seat) < seat.fair * STARVED)
    .filter((seat) => {
      const quantity = Math.min(seat.fair, room(seat, "exposed"));
      const isWorthIt = quantity > 2 * surelyShown(seat);
      if (isWorthIt) write(seat, quantity);
      return !isWorthIt;
    });
  if (starved.length === 0 || open.some(({ share }) => share.lingering !== 0)) return;
  const [giver] = open
    .filter(
      (seat) =>
        seat.share.settled &&
        (seat.share.quantity > seat.fair * GLUTTED || (starved.includes(seat) && seat.share.doubtful > 0)),
    )
    .sort((a, b) => b.share.quantity - a.share.quantity);
  if (!giver) return;
  // A raise from zero needs no spare units, so the starved give up their crumbs too.
  for (const seat of new Set([giver, ...starved])) if (seat.share.quantity > 0) write(seat, 0);
}
