// A split moves units between postings of one order. Both ends must be seen together: the parent alone
// would put the units back on sale, and the children alone would count them twice.
import type { OrderSnapshot } from "@shelfsync/domain";

import { isSplitParent, type Posting, readPosting, unitsOf } from "./posting";

export type HeldOrders = ReadonlyMap<string, OrderSnapshot>;

/** Whether the posting may be one end of a split that we have not yet settled. */
export function needsRelatives(posting: Posting, held: HeldOrders, now: Date): boolean {
  if (isSplitParent(posting.status)) return true;
  const before = held.get(posting.posting_number);
  if (!before) return held.has(posting.parent_posting_number ?? "");
  const { lines } = readPosting(posting, now, before).order ?? before;
  const after = new Map(lines.map((line) => [line.lineId, unitsOf(line)]));
  return before.lines.some((line) => (after.get(line.lineId) ?? 0) < unitsOf(line));
}

/** For orders that came with their relatives. Children come first. An unclear parent keeps its units. */
export function settleSplits(
  orders: readonly OrderSnapshot[],
  unclearIds: ReadonlySet<string>,
): OrderSnapshot[] {
  const children = Map.groupBy(orders, (order) => order.parentOrderId);
  const heirsOf = (parent: OrderSnapshot): OrderSnapshot[] => {
    // A set visits what is added on the way, and nothing twice.
    const family = new Set([parent]);
    for (const member of family) for (const child of children.get(member.orderId) ?? []) family.add(child);
    return [...family].filter((order) => !isSplitParent(order.vendorStatus));
  };
  return orders
    .map((order) =>
      isSplitParent(order.vendorStatus) && !unclearIds.has(order.orderId)
        ? handDown(order, heirsOf(order))
        : order,
    )
    .sort((a, b) => Number(children.has(a.orderId)) - Number(children.has(b.orderId)));
}

/** The parent keeps whatever has not yet turned up in a child, for as long as more children may come. */
function handDown(parent: OrderSnapshot, heirs: readonly OrderSnapshot[]): OrderSnapshot {
  if (heirs.length === 0) return parent;
  const inherited = heirs.flatMap((heir) => heir.lines);
  // A cancelled child hides its quantity from us, and is itself proof that the split went through.
  const pending =
    heirs.every((heir) => heir.status !== "cancelled") && inherited.some((line) => line.openQuantity > 0);
  const lines = parent.lines.map((line) => {
    const moved = inherited.filter(({ lineId }) => lineId === line.lineId).map(unitsOf);
    const kept = moved.reduce((units, taken) => units - taken, line.openQuantity);
    return { ...line, openQuantity: pending ? Math.max(0, kept) : 0 };
  });
  return { ...parent, lines, status: lines.some((line) => line.openQuantity > 0) ? "active" : "split" };
}
