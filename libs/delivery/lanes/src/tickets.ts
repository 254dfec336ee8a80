// Follows pending writes up as an activity of its own, so that a slow answer never delays a sell-out.

import {
  msUntilTicketIsDue,
  postponeTicket,
  reportDeliveryTimes,
  selectDueTicket,
  selectOvertaken,
  type LedgerKind,
  type PendingRow,
} from "@shelfsync/ledger";
import type { AnyVerdict, Tickets, Write } from "@shelfsync/ports";
import type { Activity } from "@shelfsync/workers";

import type { Lane } from "./types";

export const ticketActivity = (kind: LedgerKind): string => `${kind} tickets`;

/** The earlier write can still land, so the zero is sent again once it no longer can (G2). */
const OVERTAKEN: AnyVerdict = {
  status: "unknown",
  code: "overtaken",
  message: "A zero went ahead of its outcome",
};
const WITHDRAWN: AnyVerdict = {
  status: "deferred",
  code: "replaced",
  message: "A newer value took its place",
  retryInMs: 1,
};

/** Ends the leases of pending writes that may not delay their row's newer value. Says whether the lane may write. */
export async function overtakePendingWrites<W extends Write>(lane: Lane<W>): Promise<boolean> {
  const { database } = lane.context;
  const blocks = lane.policy.writer.tickets?.blocks;
  if (blocks === "nothing" || (blocks && lane.key.kind === "stock")) {
    const rows = await selectOvertaken(database, lane.key, blocks === "nothing" ? "any" : "zero");
    await settleRows(lane, rows, () => (blocks === "nothing" ? WITHDRAWN : OVERTAKEN));
    // The lane's status has them as leased, and it would wait until those leases ran out.
    if (rows.length > 0) lane.context.wake(lane.key.kind);
  }
  return blocks !== "lane" || (await msUntilTicketIsDue(database, lane.key)) === null;
}

export function followTickets<W extends Write>(lane: Lane<W>): Activity[] {
  const { database } = lane.context;
  const { tickets } = lane.policy.writer;
  if (!tickets) return [];
  const step: Activity["step"] = async (faults) => {
    const rows = await selectDueTicket(database, lane.key);
    const ticket = rows[0]?.ticket;
    if (ticket === undefined) return (await msUntilTicketIsDue(database, lane.key)) ?? Infinity;
    await pollTicket(lane, tickets, ticket, rows);
    await faults.clear();
    return 0;
  };
  return [{ name: ticketActivity(lane.key.kind), step }];
}

async function pollTicket<W extends Write>(
  lane: Lane<W>,
  tickets: Tickets<W>,
  ticket: string,
  rows: readonly PendingRow[],
): Promise<void> {
  const { database, account } = lane.context;
  try {
    const verdicts = await tickets.settle(ticket, rows.map(lane.policy.toWrite));
    // A pending verdict with another ticket is the next stage of the same write.
    await settleRows(lane, rows, (target) => {
      const verdict = verdicts.get(target);
      return verdict?.status === "pending" && verdict.ticket === ticket ? undefined : verdict;
    });
    reportDeliveryTimes(lane.key, rows, verdicts);
    if (verdicts.size > 0) lane.context.wake(lane.key.kind);
  } finally {
    // After a failure too, so that one bad ticket does not keep the others from being polled.
    await postponeTicket(database, lane.key, rows, tickets.intervalMs / account.speed);
  }
}

/** One ticket can cover several leases. */
async function settleRows<W extends Write>(
  lane: Lane<W>,
  rows: readonly Pick<PendingRow, "target" | "leaseId">[],
  verdictOf: (target: string) => AnyVerdict | undefined,
): Promise<void> {
  for (const [leaseId, leased] of Map.groupBy(rows, (row) => row.leaseId)) {
    const verdicts = new Map<string, AnyVerdict>();
    for (const { target } of leased) {
      const verdict = verdictOf(target);
      if (verdict) verdicts.set(target, verdict);
    }
    if (verdicts.size > 0) await lane.settle({ leaseId, verdicts });
  }
}
