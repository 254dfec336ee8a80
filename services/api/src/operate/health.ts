import type { AccountFacts } from "./fleet";

/** Worst first. */
export const HEALTHS = [
  "failing",
  "stopped",
  "behind",
  "attention",
  "healthy",
  "not-live",
  "detached",
] as const;

/** Longer than the slowest marketplace takes to list an order. */
const BEHIND_AFTER_SECONDS = 600;

export function healthOf(account: AccountFacts): (typeof HEALTHS)[number] {
  if (account.detached) return "detached";
  if (account.fault !== null || !account.connected) return "failing";
  if (account.controls.length > 0) return "stopped";
  if (Math.max(account.oldestOwedSeconds ?? 0, account.ordersBehindSeconds ?? 0) > BEHIND_AFTER_SECONDS)
    return "behind";
  if (account.held + account.failing > 0) return "attention";
  return [account.stockMode, account.priceMode, account.contentMode].includes("live") ||
    account.liveListings > 0
    ? "healthy"
    : "not-live";
}
