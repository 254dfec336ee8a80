// When stock is too low to show all of it everywhere.
//
// Mirroring oversells only when two orders fall within one delay, so its risk grows with how often a SKU is ordered.
// Units that a target does not show lose a sale only if no later buyer takes them, so their cost falls with the same
// figure. The more often a SKU sells, the more of its stock is therefore contested: each target shows only its own part
// of those units, and all the rest. The last units are all split, and more of them in a rush.

export interface Sale {
  readonly atMs: number;
  readonly units: number;
}

export interface AllocationSettings {
  /** How long the slowest channel may take to act on a write. */
  readonly delayMs: number;
  /** From 0, for the most sales, to 100, for the least overselling. Each 25 doubles both thresholds. */
  readonly safety: number;
}

/** Older sales say nothing. */
export const SALES_MEMORY_MS = 7 * 86_400_000;
/** Of each target, only the latest are read. */
export const SALES_REMEMBERED = 200;

/** Split whatever the history says. */
const LAST_UNITS = 2.5;
const RUSH_DELAYS_AHEAD = 8;
/** So many orders within a delay are chance, and not a rush. */
const CHANCE_ORDERS = 3;

/** An order this old counts for about a third in how often a SKU sells. */
export const RATE_MEMORY_MS = 86_400_000;
/** A first order says little of their size, so it is taken as if there had been these too. */
const PRIOR_ORDERS = [1, 1];
/** At this many orders per delay, one order's worth of stock is at risk. */
const ORDERS_PER_DELAY_FOR_ONE = 0.005;
const MOST_ORDERS_AT_RISK = 200;
/** Stock is scarce at this part of the units at risk, and mirrored from this many times those units. */
const [SCARCE, PLENTY] = [1 / 8, 10];

export const total = (figures: readonly number[]): number => figures.reduce((sum, figure) => sum + figure, 0);

/** Counts orders, each for less the older it is. */
export function recentOrders(sales: readonly Sale[], memoryMs: number, nowMs: number): number {
  return total(sales.map(({ atMs }) => Math.exp(Math.min(0, atMs - nowMs) / memoryMs)));
}

/** By the mean of their square roots, which one wholesale order moves little. */
function orderSize(sales: readonly Sale[]): number {
  const sizes = [...PRIOR_ORDERS, ...sales.map(({ units }) => units)];
  return (total(sizes.map(Math.sqrt)) / sizes.length) ** 2;
}

const caution = (safety: number): number => 2 ** ((safety - 50) / 25);

/** The units that a rush which is under way will take within one delay. One large order is no rush. */
export function rushUnits(sales: readonly Sale[], delayMs: number, nowMs: number): number {
  return Math.max(0, recentOrders(sales, Math.max(1, delayMs), nowMs) - CHANCE_ORDERS) * orderSize(sales);
}

function unitsAtRisk(sales: readonly Sale[], delayMs: number, nowMs: number): number {
  const ordersPerDelay = (recentOrders(sales, RATE_MEMORY_MS, nowMs) * delayMs) / RATE_MEMORY_MS;
  return Math.min(MOST_ORDERS_AT_RISK, (ordersPerDelay / ORDERS_PER_DELAY_FOR_ONE) ** 1.5) * orderSize(sales);
}

/** The stock at or under which all of it is split. */
export function scarceUnits(
  sales: readonly Sale[],
  { delayMs, safety }: AllocationSettings,
  nowMs: number,
): number {
  const units =
    LAST_UNITS +
    SCARCE * unitsAtRisk(sales, delayMs, nowMs) +
    RUSH_DELAYS_AHEAD * rushUnits(sales, delayMs, nowMs);
  return Math.max(1, units * caution(safety));
}

/** How many of these units are contested. It nears the units at risk when they are many, and all of them when they are few. */
export function contestedUnits(
  units: number,
  sales: readonly Sale[],
  { delayMs, safety }: AllocationSettings,
  nowMs: number,
): number {
  const atRisk = unitsAtRisk(sales, delayMs, nowMs) * caution(safety);
  return units > 0 && units < PLENTY * atRisk ? (atRisk * units) / (atRisk + units) : 0;
}
