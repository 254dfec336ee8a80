// What a target waits for, in the order in which its lane would meet each thing. Pure.

export interface WaitingFacts {
  readonly kind: "stock" | "price" | "content";
  /** Whether the ledger has the value and mode that the catalog now implies. */
  readonly upToDate: boolean;
  readonly mode: string;
  readonly value: number;
  readonly dirty: boolean;
  readonly stage: string;
  readonly status: string | null;
  readonly message: string | null;
  readonly leased: boolean;
  readonly pending: boolean;
  /** When our backoff and the marketplace's limit on the item end, if that is still to come. */
  readonly restsUntil: Date | null;
  readonly resending: boolean;
  readonly controls: readonly string[];
  readonly connected: boolean;
  /** Why the account's writes of this kind, and its polls of orders, are failing. */
  readonly writeFault: string | null;
  readonly orderFault: string | null;
  /** Whether orders have been read since the row became ready, and the row reflects them. True where there are none. */
  readonly ordersKnown: boolean;
  /** An order that could not be read may be for this offer. */
  readonly mayBeSoldUnseen: boolean;
}

export interface Waiting {
  readonly code: string;
  readonly message: string;
  readonly until?: Date;
}

/** Null if nothing is owed. */
export function waitingFor(facts: WaitingFacts): Waiting | null {
  const { status, message, controls } = facts;
  const isZero = facts.kind === "stock" && facts.value === 0;
  if (!facts.upToDate)
    return { code: "pipeline", message: "The latest change is on its way from the catalog" };
  if (facts.mode === "unmanaged")
    return { code: "unmanaged", message: "Shelfsync does not manage this value" };
  if (facts.mode === "dry-run") return { code: "dry-run", message: "Nothing is sent until it is live" };
  if (!facts.dirty) return null;
  if (!facts.connected) return { code: "credentials", message: "The account has no credentials" };
  if (facts.pending)
    return {
      code: "marketplace",
      message: "The marketplace has accepted a write, and has yet to show its outcome",
    };
  if (facts.leased) return { code: "sending", message: "A write is under way" };
  if (facts.stage === "held")
    return { code: status === "quarantined" ? "quarantine" : "person", message: message ?? "It is held" };
  if (controls.includes("stop")) return { code: "control", message: "The kill switch is on" };
  if (controls.length > 0 && !isZero)
    return { code: "control", message: `Only zeros are sent while ${controls.join(" and ")} is in force` };
  if (facts.writeFault !== null) return { code: "account-fault", message: facts.writeFault };
  if (facts.restsUntil) return { ...resting(facts), until: facts.restsUntil };
  if (facts.stage !== "send") return { code: "guards", message: "It is being checked" };
  if (facts.kind === "stock" && !isZero && facts.mayBeSoldUnseen)
    return { code: "orders", message: "An order that cannot be read may have sold some. It is in the inbox" };
  if (facts.kind === "stock" && !isZero && !facts.ordersKnown) {
    const why = facts.orderFault === null ? "" : `. They cannot be read: ${facts.orderFault}`;
    return {
      code: "orders",
      message: `The account's latest orders must be known first, or sold units could go back on sale${why}`,
    };
  }
  return { code: "turn", message: "Its turn within the marketplace's request limits" };
}

function resting({ status, message, resending }: WaitingFacts): Waiting {
  if (status === "rejected" || status === "unknown" || status === "deferred")
    return {
      code: "retry",
      message: `Another try, as the last was ${status}: ${message ?? "no reason was given"}`,
    };
  return resending
    ? { code: "resend", message: "It is sent again once an earlier, lost write can no longer land" }
    : { code: "item-limit", message: message ?? "The marketplace limits how often one offer may be written" };
}
