import type { Database, Keyring } from "@shelfsync/catalog";
import type { Log } from "@shelfsync/runtime";
import type { VendorSettings } from "@shelfsync/transport";

import type { ApiSettings } from "./settings";

export interface Context {
  readonly database: Database;
  readonly keyring: Keyring;
  readonly settings: ApiSettings;
  readonly vendorSettings: VendorSettings;
  readonly log: Log;
  readonly signal: AbortSignal;
}
