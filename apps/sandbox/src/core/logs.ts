const MAX_CALLS = 5000;
const MAX_CALL_BYTES = 16 * 2 ** 20;
const MAX_CHANGES = 50_000;

export interface LoggedCall {
  readonly seq: number;
  readonly at: string;
  /** Null if the credentials named no seller. */
  readonly account: string | null;
  readonly host: string;
  readonly method: string;
  readonly path: string;
  readonly query: Record<string, unknown>;
  readonly requestBody: unknown;
  /** Null while the call has had no answer. */
  status: number | null;
  reply: unknown;
  fault?: string;
}

export interface Change {
  readonly seq: number;
  readonly at: string;
  readonly account: string;
  readonly sku: string;
  readonly kind: "stock" | "price";
  readonly location?: string;
  readonly from: number;
  readonly to: number;
  readonly cause: "api" | "portal" | "order" | "cancel";
  /** The `seq` of the call that asked for it, however much later it was applied. */
  readonly call?: number;
}

/** A seller's read of an order by its id, or a write to it, through the vendor's API. */
export interface OrderAct {
  readonly seq: number;
  readonly at: string;
  readonly account: string;
  /** The id under which the vendor lists it. */
  readonly order: string;
  /** `read`, or a name for the write that is the same for a repeat of it, such as `pack` or `cancel/ITEM`. */
  readonly step: string;
  /** Of a write, logged when it is decided. */
  readonly outcome?: "applied" | "refused" | "ignored";
  /** For the one step by which the seller ships units, or packs them for the vendor to deliver. */
  readonly shippedUnits?: number;
  /** The `seq` of its call, which is when that arrived. */
  readonly call?: number;
}

/** Forgets its oldest entries once there are too many or they weigh too much. */
class BoundedLog<Entry extends { seq: number }> {
  private entries: { entry: Entry; bytes: number }[] = [];
  private start = 0;
  private bytes = 0;

  constructor(
    private readonly maxEntries: number,
    private readonly maxBytes = Infinity,
  ) {}

  add(entry: Entry, bytes = 0): void {
    this.entries.push({ entry, bytes });
    this.bytes += bytes;
    while (this.entries.length - this.start > this.maxEntries || this.bytes > this.maxBytes) {
      this.bytes -= this.entries[this.start++]?.bytes ?? 0;
    }
    if (this.start > this.entries.length / 2)
      [this.entries, this.start] = [this.entries.slice(this.start), 0];
  }

  since(seq: number): Entry[] {
    const first = this.entries.findLastIndex(({ entry }) => entry.seq <= seq) + 1;
    return this.entries.slice(Math.max(first, this.start)).map(({ entry }) => entry);
  }
}

export class Logs {
  readonly calls = new BoundedLog<LoggedCall>(MAX_CALLS, MAX_CALL_BYTES);
  readonly changes = new BoundedLog<Change>(MAX_CHANGES);
  readonly orderActs = new BoundedLog<OrderAct>(MAX_CHANGES);
  readonly counters = { total: 0, tooManyRequests: 0, itemThrottles: 0 };
  /** The call whose work is being done now. */
  servedCall: number | undefined;

  serving<T>(call: number | undefined, work: () => T): T {
    const outer = this.servedCall;
    this.servedCall = call;
    try {
      return work();
    } finally {
      this.servedCall = outer;
    }
  }
}
