import { RATE_MEMORY_MS, recentOrders, total } from "./scarcity";
import type { Claimant } from "./share";

/** What the seller's other orders say of a channel counts as this many of the SKU's own. */
const APPEAL_ORDERS = 30;
/** A seller's first few orders say little. */
const appealOf = ({ accountOrders }: Claimant): number => accountOrders + 10;

/** Weighs each of these rivals by how likely the next order is to come through it. */
export function weighAmong(rivals: readonly Claimant[], nowMs: number): (claimant: Claimant) => number {
  const allAppeal = total(rivals.map(appealOf));
  return (claimant) =>
    (APPEAL_ORDERS * appealOf(claimant)) / allAppeal + recentOrders(claimant.sales, RATE_MEMORY_MS, nowMs);
}
