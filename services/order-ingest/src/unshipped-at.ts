import type { OrderFeed } from "@shelfsync/ports";

/** A poll need not ask after every open order, so a shipment can be this much older than the poll that missed it. */
const RECHECK_MS = 60_000;

/** When the units that a whole poll left open were last surely on the shelf, if its feed can tell. */
export function unshippedAt(
  feed: Pick<OrderFeed, "openMayHaveLeft"> & { readonly lagMs?: number },
  pollBegunAt: Date,
  speed: number,
): Date | undefined {
  if (feed.openMayHaveLeft) return undefined;
  return new Date(pollBegunAt.getTime() - (RECHECK_MS + (feed.lagMs ?? 0)) / speed);
}
