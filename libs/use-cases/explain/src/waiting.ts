// What a target waits for, in the order in which its lane would meet each thing. Pure.

import type { TargetStatus } from "@shelfsync/ledger";
import { z } from "zod";

import { onHoliday } from "./steps";

export const waiting = z.object({ code: z.string(), message: z.string(), until: z.date().optional() });
type Waiting = z.infer<typeof waiting>;

const wait = (code: string, message: string): Waiting => ({ code, message });

export interface GatedStatus extends TargetStatus {
  readonly holidayUntil?: Date;
  readonly keptBackByOrderGate: boolean;
}

/** Null if nothing is owed. `upToDate` says whether the ledger has the value and mode that the catalog now implies. */
export function waitingFor(row: GatedStatus & { readonly upToDate: boolean }): Waiting | null {
  const { controls, holidayUntil } = row;
  const isZero = row.kind === "stock" && row.value === 0;
  if (!row.upToDate) return wait("pipeline", "The latest change is on its way from the catalog");
  if (row.mode === "unmanaged") return wait("unmanaged", "Shelfsync does not manage this value");
  if (row.mode === "dry-run") return wait("dry-run", "Nothing is sent until it is live");
  if (!row.dirty && row.fallsOnly && row.status === "withheld" && row.observedValue !== row.value)
    return wait("acceptance", "Its stock only falls until the new offer is accepted");
  if (!row.dirty) return null;
  if (!row.connected) return wait("credentials", "The account has no credentials");
  if (row.pending)
    return wait("marketplace", "The marketplace has accepted a write, and has yet to show its outcome");
  if (row.leased) return wait("sending", "A write is under way");
  if (row.stage === "held")
    return wait(row.status === "quarantined" ? "quarantine" : "person", row.message ?? "It is held");
  if (controls.includes("stop")) return wait("control", "The kill switch is on");
  if (holidayUntil && controls.length === 1 && !isZero)
    return { ...wait("control", `${onHoliday(holidayUntil)}, so only zeros are sent`), until: holidayUntil };
  if (controls.length > 0 && !isZero)
    return wait("control", `Only zeros are sent while ${controls.join(" and ")} is in force`);
  if (row.writeFault !== null) return wait("account-fault", row.writeFault);
  if (row.delayedUntil) return { ...causeOfDelay(row), until: row.delayedUntil };
  if (row.stage !== "send") return wait("guards", "It is being checked");
  if (row.keptBackByOrderGate) return waitingForOrders(row);
  return wait("turn", "Its turn within the marketplace's request limits");
}

function causeOfDelay({ status, message, resending }: TargetStatus): Waiting {
  if (status === "rejected" || status === "unknown" || status === "deferred")
    return wait("retry", `Another try, as the last was ${status}: ${message ?? "no reason was given"}`);
  return resending
    ? wait("resend", "It is sent again once an earlier, lost write can no longer land")
    : wait("item-limit", message ?? "The marketplace limits how often one offer may be written");
}

function waitingForOrders({ mayBeSoldUnseen, orderFault }: TargetStatus): Waiting {
  if (mayBeSoldUnseen)
    return wait("orders", "An order that cannot be read may have sold some. It is in the inbox");
  const rule = "The account's latest orders must be known first, or sold units could go back on sale";
  return wait("orders", orderFault === null ? rule : `${rule}. They cannot be read: ${orderFault}`);
}
