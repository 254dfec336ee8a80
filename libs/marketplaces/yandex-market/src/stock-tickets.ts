import type { AnyVerdict, StockWrite, Tickets, Verdict } from "@shelfsync/ports";

import type { Api } from "./api";
import { lookUpOffers } from "./catalogue";
import { OFFER_NOT_FOUND } from "./offer-id";
import { MINUTE_MS } from "./quotas";
import { findStock } from "./stock-reader";
import { APPLY_GRACE_MS, MOVED_GRACE_MS, NOT_APPLIED, stockVerdict, type Wait } from "./stock-verdict";

/** Yandex gives no ticket. With one text for all, pending figures are read back in full batches. */
const PENDING: AnyVerdict = { status: "pending", ticket: "read-back" };
const INTERVAL_MS = 1500;
/** A write is read at every turn for this long, and then once in each `MOVED_GRACE_MS`. */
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

/** Turns are the clock, as they are at least an interval apart. A restart only makes a wait begin again. */
export class StockTickets implements Tickets<StockWrite> {
  readonly intervalMs = INTERVAL_MS;
  readonly deadlineMs = 15 * MINUTE_MS;
  readonly blocks = "target";
  private readonly watches = new Map<string, Watch>();

  constructor(private readonly api: Api) {}

  issue(sent: readonly StockWrite[], acceptedAtMs: number | undefined): Map<string, AnyVerdict> {
    for (const { target } of sent) this.watches.set(target, { ...NEW_WATCH, acceptedAtMs });
    return new Map(sent.map(({ target }) => [target, PENDING]));
  }

  async settle(_ticket: string, writes: readonly StockWrite[]): Promise<Map<string, Verdict>> {
    const turns = writes.map((write) => {
      const before = this.watches.get(write.target);
      const watch = before ?? NEW_WATCH;
      return { write, before, watch: { ...watch, waitedMs: watch.waitedMs + INTERVAL_MS } };
    });
    const findings = await findStock(
      this.api,
      turns.flatMap(({ write, watch }) => (isReadDue(watch) ? write : [])),
    );

    const verdicts = new Map<string, Verdict>();
    const unrecorded: StockWrite[] = [];
    for (const { write, before, watch } of turns) {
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
    const entries = await lookUpOffers(
      this.api,
      writes.map((write) => write.offerId),
    );
    const verdictOn = ({ offerId, quantity }: StockWrite): Verdict => {
      const entry = entries.get(offerId);
      if (entry === "not-found") return OFFER_NOT_FOUND;
      return entry && quantity === 0 ? { status: "confirmed", code: "no-stock-record" } : NOT_APPLIED;
    };
    return new Map(writes.map((write) => [write.target, verdictOn(write)]));
  }
}
