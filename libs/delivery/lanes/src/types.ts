import type { DueRow, LaneIdentity, LedgerKind, Settlement } from "@shelfsync/ledger";
import type { Write, Writer } from "@shelfsync/ports";
import type { VendorLink } from "@shelfsync/transport";
import type { AccountContext } from "@shelfsync/workers";

/** What is particular to one kind of value. */
export interface LanePolicy<W extends Write> {
  readonly kind: LedgerKind;
  readonly writer: Writer<W>;
  /** Set if the lane is woken when a ready row becomes due, so that it need not poll for that. */
  readonly isWokenWhenDue?: true;
  /** Takes changed rows through the guards and the breaker. Says whether there may be more to check at once. */
  check(): Promise<boolean>;
  /** The rows that may go now, most urgent first. Asks only the database. */
  readonly due: () => Promise<readonly DueRow[]>;
  /** Replaces `due` before the wait for budget, and may call the marketplace first. */
  readonly prepare?: () => Promise<readonly DueRow[]>;
  readonly toWrite: (row: DueRow) => W;
  /** Settles some dry-run rows, where that takes more than logging them. Says whether there were any. */
  dryRun?(): Promise<boolean>;
}

/** What the parts of a running lane share. */
export interface Lane<W extends Write> {
  readonly context: AccountContext;
  readonly link: VendorLink;
  readonly policy: LanePolicy<W>;
  readonly key: LaneIdentity;
  /** Counts the events that may have made a row due. */
  events: number;
  /** Stores verdicts, and logs them. `kind` is for rows of another kind that share the lease. */
  settle(settlement: Settlement, kind?: LedgerKind): Promise<void>;
}

/** The rows of one lease. Times are on the context's clock. */
export interface Batch<W> {
  readonly leaseId: string;
  readonly rows: readonly DueRow[];
  readonly writes: readonly W[];
  /** When the claim, which checks the kill switch, was asked for. */
  readonly claimedAt: number;
  /** After this the values are too old to send (G4). */
  readonly staleAt: number;
}
