// Follows pending writes up, beside the lane, so that a slow read-back never holds up a sell-out.

import type { AnyVerdict, Tickets, Write } from "@shelfsync/ports";
import { repeat, spreadMs, type Alarm } from "@shelfsync/runtime";

import { AccountFaults } from "@shelfsync/workers";
import {
  postponeTicket,
  msUntilTicketIsDue,
  selectDueTicket,
  selectOvertaken,
  type PendingRow,
} from "@shelfsync/ledger";
import { recordDeliveries } from "./batch";
import type { OpenLane } from "./policy";

const IDLE_REST_MS = 30_000;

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

/** Ends the leases of pending writes that may not hold up their row's newer value. Says whether the lane may write. */
export async function makeWay<W extends Write>(lane: OpenLane<W>): Promise<boolean> {
  const { database, alarm } = lane.context;
  const blocks = lane.policy.writer.tickets?.blocks;
  if (blocks === "nothing" || (blocks && lane.key.kind === "stock")) {
    const rows = await selectOvertaken(database, lane.key, blocks === "nothing" ? "any" : "zero");
    await settleRows(lane, rows, () => (blocks === "nothing" ? WITHDRAWN : OVERTAKEN));
    // The lane's survey saw them leased, and would have it sleep until those leases ran out.
    if (rows.length > 0) alarm.ring();
  }
  return blocks !== "lane" || (await msUntilTicketIsDue(database, lane.key)) === null;
}

export async function followTickets<W extends Write>(lane: OpenLane<W>, alarm: Alarm): Promise<void> {
  const { database, account, log, signal } = lane.context;
  const { tickets } = lane.policy.writer;
  if (!tickets) return;
  const faults = new AccountFaults(database, log, account, `${lane.key.kind} tickets`);
  await repeat({ name: `following ${lane.key.kind} tickets`, log, signal, alarm }, async () => {
    const rows = await selectDueTicket(database, lane.key);
    if (rows[0]) {
      const { ticket } = rows[0];
      return faults.watch(() => ask(lane, tickets, ticket, rows));
    }
    return Math.min(
      spreadMs(IDLE_REST_MS),
      Math.ceil((await msUntilTicketIsDue(database, lane.key)) ?? Infinity),
    );
  });
}

async function ask<W extends Write>(
  lane: OpenLane<W>,
  tickets: Tickets<W>,
  ticket: string,
  rows: readonly PendingRow[],
): Promise<void> {
  const { database, account, alarm } = lane.context;
  try {
    const verdicts = await tickets.settle(
      ticket,
      rows.map((row) => lane.policy.toWrite(row)),
    );
    // A pending verdict with another ticket is the next stage of the same write.
    await settleRows(lane, rows, ({ target }) => {
      const verdict = verdicts.get(target);
      return verdict?.status === "pending" && verdict.ticket === ticket ? undefined : verdict;
    });
    recordDeliveries(lane, rows, verdicts);
    if (verdicts.size > 0) alarm.ring();
  } finally {
    // After a failure too, so that one bad ticket does not keep the others from being asked about.
    await postponeTicket(database, lane.key, rows, tickets.intervalMs / account.speed);
  }
}

async function settleRows<W extends Write, Row extends Pick<PendingRow, "target" | "leaseId">>(
  lane: OpenLane<W>,
  rows: readonly Row[],
  verdictOf: (row: Row) => AnyVerdict | undefined,
): Promise<void> {
  for (const [leaseId, leased] of Map.groupBy(rows, (row) => row.leaseId)) {
    const verdicts = new Map(
      leased.flatMap((row) => {
        const verdict = verdictOf(row);
        return verdict ? [[row.target, verdict] as const] : [];
      }),
    );
    if (verdicts.size > 0) await lane.settle({ leaseId, verdicts });
  }
}
