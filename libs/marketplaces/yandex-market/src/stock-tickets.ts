// What a read says of a stock write that Yandex took with a bare 200. Only the figure itself confirms one.
// Any other may be a sale after the write or a sale before it, and so the write's outcome is unknown.
import {
  type AnyVerdict,
  byTarget,
  CONFIRMED,
  MINUTE_MS,
  type StockWrite,
  type Tickets,
  unknownOutcome,
  type Verdict,
} from "@shelfsync/ports";

import type { Api } from "./api";
import { lookUpOffers } from "./catalogue";
import { OFFER_NOT_FOUND } from "./refusals";
import { findStock, type StockObservation } from "./stock-reader";

/** Time for the order behind a moved figure to be listed, so that the next write is net of it. */
const MOVED_GRACE_MS = 12_000;
/** Yandex takes "up to a few minutes". Newer figures wait meanwhile, so this is no longer. */
export const APPLY_GRACE_MS = 5 * MINUTE_MS;

interface Wait {
  readonly waitedMs: number;
  /** On Yandex's clock. Unknown if another process made the write. */
  readonly acceptedAtMs?: number;
}

const NOT_APPLIED = unknownOutcome("not-applied", "Yandex Market accepted the figure but does not show it");

/** `updatedAt`, which is taken to move on a sale, also shows a raise that sales have taken back to the former figure. */
function hasMoved(
  { previousQuantity }: StockWrite,
  { quantity, updatedAt }: StockObservation,
  { acceptedAtMs }: Wait,
): boolean {
  if (updatedAt && acceptedAtMs !== undefined) return updatedAt.getTime() >= acceptedAtMs;
  return quantity !== (previousQuantity ?? quantity);
}

/** Undefined while the write may still be on its way. */
export function stockVerdict(
  write: StockWrite,
  observation: StockObservation,
  wait: Wait,
): Verdict | undefined {
  const { quantity } = observation;
  if (quantity === write.quantity) return CONFIRMED;
  if (quantity !== null && wait.waitedMs >= MOVED_GRACE_MS && hasMoved(write, observation, wait)) {
    const message = `Yandex Market's figure moved to ${quantity} before ${write.quantity} was seen, as it does on a sale`;
    return unknownOutcome("moved-since", message);
  }
  return wait.waitedMs >= APPLY_GRACE_MS ? NOT_APPLIED : undefined;
}

/** Yandex gives no ticket. With one text for all, pending values are read back in full batches. */
export const PENDING: AnyVerdict = { status: "pending", ticket: "read-back" };
const INTERVAL_MS = 1500;
/** A write is read at every check for this long, and then once in each `MOVED_GRACE_MS`. */
const EAGER_MS = 6000;
/** The catalogue's quota is small, and other verdicts wait while it is read. */
const MAX_LOOK_UPS = 500;

interface Watch extends Wait {
  /** Whether every read so far was whole and had no row for the offer. */
  readonly neverSeen: boolean;
}

const NEW_WATCH: Watch = { waitedMs: 0, neverSeen: true };

const isReadDue = ({ waitedMs }: Wait): boolean =>
  waitedMs <= EAGER_MS || waitedMs >= APPLY_GRACE_MS || waitedMs % MOVED_GRACE_MS === 0;

/** Time is counted in checks, which come at least an interval apart. A restart only makes a wait begin again. */
export class StockTickets implements Tickets<StockWrite> {
  readonly intervalMs = INTERVAL_MS;
  readonly deadlineMs = 15 * MINUTE_MS;
  readonly blocks = "target";
  private readonly watches = new Map<string, Watch>();

  constructor(private readonly api: Api) {}

  issue(sent: readonly StockWrite[], acceptedAtMs: number | undefined): Map<string, AnyVerdict> {
    for (const { target } of sent) this.watches.set(target, { ...NEW_WATCH, acceptedAtMs });
    return byTarget(sent, () => PENDING);
  }

  async settle(_ticket: string, writes: readonly StockWrite[]): Promise<Map<string, Verdict>> {
    const checks = writes.map((write) => {
      const before = this.watches.get(write.target);
      const watch = before ?? NEW_WATCH;
      return { write, before, watch: { ...watch, waitedMs: watch.waitedMs + INTERVAL_MS } };
    });
    const due = checks.flatMap(({ write, watch }) => (isReadDue(watch) ? write : []));
    const findings = await findStock(this.api, due);

    const verdicts = new Map<string, Verdict>();
    const unrecorded: StockWrite[] = [];
    for (const { write, before, watch } of checks) {
      // A zero has overtaken this write during the read, and the watch is the zero's.
      if (this.watches.get(write.target) !== before) continue;
      const finding = findings.get(write.target);
      const neverSeen = watch.neverSeen && (finding === "no-record" || !isReadDue(watch));
      this.watches.set(write.target, { ...watch, neverSeen });
      if (typeof finding === "object") {
        const verdict = stockVerdict(write, finding, watch);
        if (verdict) verdicts.set(write.target, verdict);
      } else if (watch.waitedMs >= APPLY_GRACE_MS) {
        if (neverSeen) unrecorded.push(write);
        else verdicts.set(write.target, NOT_APPLIED);
      }
    }
    for (const target of verdicts.keys()) this.watches.delete(target);
    return new Map([...verdicts, ...(await this.judgeUnrecorded(unrecorded.slice(0, MAX_LOOK_UPS)))]);
  }

  /** The catalogue tells an unknown SKU from an offer that never had stock, of which none can be ordered. */
  private async judgeUnrecorded(writes: readonly StockWrite[]): Promise<Map<string, Verdict>> {
    const offerIds = writes.map((write) => write.offerId);
    const entries = await lookUpOffers(this.api, offerIds);
    return byTarget(writes, ({ offerId, quantity }): Verdict => {
      const entry = entries.get(offerId);
      if (entry === "not-found") return OFFER_NOT_FOUND;
      return entry && quantity === 0 ? { status: "confirmed", code: "no-stock-record" } : NOT_APPLIED;
    });
  }
}
