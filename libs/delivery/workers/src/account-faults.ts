import { sharedRows, storableText, type AccountKey, type Sql } from "@shelfsync/catalog";
import { VendorError } from "@shelfsync/ports";
import { backoffMs, type Clock, type Log } from "@shelfsync/runtime";
import { STOPPING } from "@shelfsync/transport";

interface Owner {
  readonly database: Sql;
  readonly account: AccountKey & { readonly speed: number };
  readonly clock: Clock;
  readonly log: Log;
  readonly signal?: AbortSignal;
}

/** Shows why one activity of an account is failing, and keeps its backoff. */
export class AccountFaults {
  #failures = 0;
  #backsOffUntilMs = -Infinity;
  /** True at first: a former owner may have left a row. */
  #recorded = true;

  constructor(
    private readonly owner: Owner,
    private readonly activity: string,
  ) {}

  get backoffLeftMs(): number {
    return Math.max(0, this.#backsOffUntilMs - this.owner.clock.nowMs());
  }

  endBackoff(): void {
    this.#backsOffUntilMs = -Infinity;
  }

  async record(error: VendorError): Promise<void> {
    // A worker that was replaced must not leave a fault that its successor knows nothing of.
    if (error.code === STOPPING || this.owner.signal?.aborted) return;
    const { database, account, clock, log } = this.owner;
    const [code, message] = [storableText(error.code), storableText(error.message)];
    log.warn({ activity: this.activity, kind: error.kind, vendor_code: code }, message);
    this.#failures++;
    // Vendors cut off callers that keep repeating a failing request.
    const [firstMs, longestMs] = error.kind === "account" ? [30_000, 600_000] : [500, 30_000];
    this.#backsOffUntilMs = clock.nowMs() + backoffMs(this.#failures, firstMs, longestMs) / account.speed;
    this.#recorded = true;
    await database.rows(
      `INSERT INTO delivery.account_faults (tenant_id, account, activity, kind, vendor_code, message) VALUES ($1, $2, $3, $4, $5, $6)
       ON CONFLICT (tenant_id, account, activity) DO UPDATE
         SET kind = excluded.kind, vendor_code = excluded.vendor_code, message = excluded.message`,
      [account.tenantId, account.account, this.activity, error.kind, code, message],
    );
  }

  /** For a step whose calls to the marketplace have worked. */
  async clear(): Promise<void> {
    this.#failures = 0;
    if (!this.#recorded) return;
    const { database, account } = this.owner;
    await sharedRows(
      database,
      {
        select: "SELECT $1 AS tenant_id, $2 AS account, $3 AS activity",
        change: `DELETE FROM delivery.account_faults f USING selected s
          WHERE (f.tenant_id, f.account, f.activity) = (s.tenant_id, s.account, s.activity)`,
      },
      [account.tenantId, account.account, this.activity],
    );
    this.#recorded = this.#failures > 0;
  }
}

export function asAccountFault(error: unknown): VendorError {
  return error instanceof VendorError
    ? error
    : new VendorError("account", "cannot-start", error instanceof Error ? error.message : String(error));
}
