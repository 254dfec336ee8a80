import { storableText, type AccountKey, type Sql } from "@shelfsync/catalog";
import { VendorError } from "@shelfsync/ports";
import { backoffMs, type Log } from "@shelfsync/runtime";
import { STOPPING } from "@shelfsync/transport";

/** Shows why one activity of an account is failing, and says how long it should back off. */
export class AccountFaults {
  #failures = 0;
  /** True at first: a former owner may have left a row. */
  #recorded = true;

  constructor(
    private readonly sql: Sql,
    private readonly log: Log,
    private readonly account: AccountKey & { readonly speed: number },
    private readonly activity: string,
  ) {}

  /** Runs vendor calls and returns the milliseconds to back off, which is 0 if they worked. */
  async watch(calls: () => Promise<unknown>): Promise<number> {
    try {
      await calls();
    } catch (error) {
      if (error instanceof VendorError) return this.failed(error);
      throw error;
    }
    await this.succeeded();
    return 0;
  }

  /** Returns the milliseconds to back off. */
  async failed(error: VendorError): Promise<number> {
    if (error.code === STOPPING) return 0;
    const { tenantId, account, speed } = this.account;
    const [code, message] = [storableText(error.code), storableText(error.message)];
    this.log.warn({ activity: this.activity, kind: error.kind, vendor_code: code }, message);
    this.#recorded = true;
    await this.sql.rows(
      `INSERT INTO delivery.account_faults (tenant_id, account, activity, kind, vendor_code, message) VALUES ($1, $2, $3, $4, $5, $6)
       ON CONFLICT (tenant_id, account, activity) DO UPDATE
         SET kind = excluded.kind, vendor_code = excluded.vendor_code, message = excluded.message`,
      [tenantId, account, this.activity, error.kind, code, message],
    );
    this.#failures++;
    // Vendors cut off callers that keep repeating a failing request. New credentials end the backoff early.
    const delayMs =
      error.kind === "account"
        ? backoffMs(this.#failures, 30_000, 600_000)
        : backoffMs(this.#failures, 500, 30_000);
    return delayMs / speed;
  }

  async succeeded(): Promise<void> {
    this.#failures = 0;
    if (!this.#recorded) return;
    await this.sql.rows(
      "DELETE FROM delivery.account_faults WHERE (tenant_id, account, activity) = ($1, $2, $3)",
      [this.account.tenantId, this.account.account, this.activity],
    );
    this.#recorded = false;
  }
}

export function asAccountFault(error: unknown): VendorError {
  return error instanceof VendorError
    ? error
    : new VendorError("account", "cannot-start", error instanceof Error ? error.message : String(error));
}
