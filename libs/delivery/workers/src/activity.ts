// What a service writes to have work done for each of its accounts.

import type { Purpose } from "@shelfsync/budgets";
import type { ConnectedAccount, Database } from "@shelfsync/catalog";
import type { Fence } from "@shelfsync/ledger";
import type { Clock, Log } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";

import type { AccountFaults } from "./account-faults";

/** The account has a new record in the service's topic. The other events are named after their Postgres channels. */
export const RECORD = "record";
export const URGENT_RECORD = "urgent-record";

/** One kind of work on one account, such as sending its stock. It also steps whenever the account itself changes. */
export interface Activity {
  /** Also names its row in `delivery.account_faults`. */
  readonly name: string;
  /**
   * Does one step, and gives the milliseconds until the next: Infinity if only an event brings more.
   * After a throw it backs off, whatever events come. A VendorError shows as the account's fault until `faults.clear()`.
   */
  step(faults: AccountFaults): Promise<number>;
  /** Gives the milliseconds after which to step because of this event: Infinity if it is of no interest. */
  hears?(event: string, detail: string): number;
}

/** What an account's activities share. Their steps must return soon after `signal` aborts. */
export interface AccountContext {
  /** Its shared statements are batched with other accounts'. */
  readonly database: Database;
  readonly account: ConnectedAccount;
  readonly fence: Fence;
  readonly clock: Clock;
  readonly log: Log;
  readonly signal: AbortSignal;
  link(purpose: Purpose): VendorLink;
  /** Has one of the account's activities step soon. */
  wake(activity: string): void;
  /** An urgent account waits for no routine work (G7). An urgent record sets this, and its activity ends it. */
  setUrgent(isUrgent: boolean): void;
  /** Takes the account out of batches for a while, as its statements would delay the others (G8). */
  standApart(forMs: number): void;
  /** Work that outlasts its step, and that a stopping service waits for. It must not reject. */
  runOn(work: Promise<void>): void;
}
