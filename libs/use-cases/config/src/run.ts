import type { Context } from "@shelfsync/context";

import type { SellerSettings } from "./file/schema";

/** Work that can take long. Its signal aborts when the caller has gone, and it then stops at its next check. */
export interface Run extends Context {
  /** Both count products. It is cheap, so call it after every piece of work. */
  readonly onProgress: (done: number, total: number) => void;
}

/** What a file would make of one seller. */
export interface SellerProposal {
  readonly tenantId: string;
  readonly before: SellerSettings;
  /** Has the same accounts and listings as `before`. */
  readonly after: SellerSettings;
}
