import type { OrderFeed } from "@shelfsync/ports";

/** A round need not ask after every open order, so a shipment can be this much older than the round that missed it. */
const RECHECK_MS = 60_000;

/** When the units that a whole round left open were last surely on the shelf, if its feed can tell. */
export function unshippedAt(
  feed: Pick<OrderFeed, "lagMs" | "openMayHaveLeft">,
  roundBegunAt: Date,
  speed: number,
): Date | undefined {
  if (feed.openMayHaveLeft) return undefined;
  return new Date(roundBegunAt.getTime() - (RECHECK_MS + (feed.lagMs ?? 0)) / speed);
}
