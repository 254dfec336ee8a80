// What a read says of a stock write that Yandex took with a bare 200. Only the figure itself confirms one.
// Any other may be a sale after the write or a sale before it, and so the write's outcome is unknown.
import type { StockWrite, Verdict } from "@shelfsync/ports";

import { MINUTE_MS } from "./quotas";
import type { StockSighting } from "./stock-reader";

/** Time for the order behind a moved figure to be listed, so that the next write is net of it. */
export const MOVED_GRACE_MS = 12_000;
/** Yandex takes "up to a few minutes". Newer figures wait meanwhile, so this is no longer. */
export const APPLY_GRACE_MS = 5 * MINUTE_MS;

export interface Wait {
  readonly waitedMs: number;
  /** On Yandex's clock. Unknown if another process made the write. */
  readonly acceptedAtMs?: number;
}

export const NOT_APPLIED: Verdict = {
  status: "unknown",
  code: "not-applied",
  message: "Yandex Market accepted the figure but does not show it",
};

/** The stamp also shows a raise that sales have taken back to the former figure. */
function hasMoved(
  { previousQuantity }: StockWrite,
  { quantity, updatedAt }: StockSighting,
  { acceptedAtMs }: Wait,
): boolean {
  if (updatedAt && acceptedAtMs !== undefined) return updatedAt.getTime() >= acceptedAtMs;
  return quantity !== (previousQuantity ?? quantity);
}

/** Undefined while the write may still be on its way. */
export function stockVerdict(write: StockWrite, sighting: StockSighting, wait: Wait): Verdict | undefined {
  const { quantity } = sighting;
  if (quantity === write.quantity) return { status: "confirmed" };
  if (quantity !== null && wait.waitedMs >= MOVED_GRACE_MS && hasMoved(write, sighting, wait)) {
    const message = `Yandex Market's figure moved to ${quantity} before ${write.quantity} was seen, as it does on a sale`;
    return { status: "unknown", code: "moved-since", message };
  }
  return wait.waitedMs >= APPLY_GRACE_MS ? NOT_APPLIED : undefined;
}
