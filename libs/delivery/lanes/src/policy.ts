import {
  reportEntries,
  settleLease,
  startItemCounts,
  type DueRow,
  type Lane,
  type LedgerKind,
  type Settlement,
} from "@shelfsync/ledger";
import type { Write, Writer } from "@shelfsync/ports";
import type { VendorLink } from "@shelfsync/transport";
import type { AccountContext } from "@shelfsync/workers";

/** What is particular to one kind of value. */
export interface LanePolicy<W extends Write> {
  readonly kind: LedgerKind;
  readonly writer: Writer<W>;
  /** Whether the urgent alarm rings when a ready row that was not due becomes so. */
  readonly isWokenWhenDue?: true;
  /** Takes changed rows through the guards and the breaker. Says whether there may be more to vet at once. */
  vet(): Promise<boolean>;
  /** The rows that may go now, most urgent first. Asks only the database. */
  readonly due: () => Promise<readonly DueRow[]>;
  /** `due`, after whatever sending needs first, which may take time. */
  readonly prepare?: () => Promise<readonly DueRow[]>;
  toWrite(row: DueRow): W;
  /** Settles some dry-run rows, where that takes more than logging them. Says whether there were any. */
  rehearse?(): Promise<boolean>;
}

/** What the parts of a running lane share. */
export interface OpenLane<W extends Write> {
  readonly context: AccountContext;
  readonly link: VendorLink;
  readonly policy: LanePolicy<W>;
  readonly key: Lane;
  /** `kind` is for rows of another kind that share the lease. */
  settle(settlement: Settlement, kind?: LedgerKind): Promise<void>;
}

export function openLane<W extends Write>(
  context: AccountContext,
  link: VendorLink,
  policy: LanePolicy<W>,
): OpenLane<W> {
  const { database, account, log } = context;
  startItemCounts(account.marketplace, policy.kind);
  const timing = { ...policy.writer, speed: account.speed };
  return {
    context,
    link,
    policy,
    key: { ...account, kind: policy.kind },
    async settle(settlement, kind = policy.kind) {
      reportEntries(
        log,
        account.marketplace,
        await settleLease(database, { ...account, kind }, timing, settlement),
      );
    },
  };
}
