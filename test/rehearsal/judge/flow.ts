// How long the sync stood still. The load gives each account something to send every few seconds.
import type { Evidence } from "../../chaos/checker/evidence.ts";
import type { Findings } from "../../chaos/checker/findings.ts";
import { writes } from "../../chaos/checker/history.ts";
import { VENDORS } from "../../chaos/checker/vendors.ts";
import { orderOf } from "../../chaos/checker/wishes.ts";

export interface Period {
  readonly fromMs: number;
  readonly untilMs: number;
}

export function longestGapMs({ fromMs, untilMs }: Period, timesMs: readonly number[]): number {
  const marks = [...timesMs.filter((ms) => ms > fromMs && ms < untilMs), untilMs].sort((a, b) => a - b);
  return Math.max(...marks.map((ms, index) => ms - (marks[index - 1] ?? fromMs)));
}

/** The longest that one account went without a write of each kind, and that one order waited to be stored. */
export function longestStallsMs(
  evidence: Evidence,
  period: Period,
): Record<"stock" | "prices" | "orders", number> {
  const sent = writes(evidence);
  // Where an offer only shows whether it is in stock, most figures need no write.
  const shops = evidence.accounts.filter(({ marketplace }) => VENDORS[marketplace].maxQuantity !== 1);
  const withoutWrite = (kind: string): number =>
    Math.max(
      ...shops.map(({ name }) =>
        longestGapMs(
          period,
          sent
            .filter((write) => write.account === name && write.kind === kind)
            .map(({ arrivedMs }) => arrivedMs),
        ),
      ),
    );
  const lines = Map.groupBy(
    evidence.eras.flatMap((era) => era.lines),
    orderOf,
  );
  const waitsMs = evidence.end.sales
    .filter(({ placedMs, splitFrom }) => placedMs >= period.fromMs && splitFrom === undefined)
    .map((sale) => (lines.get(orderOf(sale))?.[0]?.committedMs ?? period.untilMs) - sale.placedMs);
  return { stock: withoutWrite("stock"), prices: withoutWrite("price"), orders: Math.max(0, ...waitsMs) };
}

/** Each marketplace has accepted a call since then, and so its account's sealed credentials have been opened. */
export function credentialsWork({ accounts, calls }: Evidence, sinceMs: number, findings: Findings): void {
  for (const { name } of accounts) {
    findings.expect(
      calls.some(
        ({ account, atMs, status }) => account === name && atMs >= sinceMs && status !== null && status < 300,
      ),
      () => `${name} has had no call accepted since the last step`,
    );
  }
}
