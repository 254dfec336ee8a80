// Ozon's own figures. The budget keeps a little under them.
import type { Limit } from "@shelfsync/ports";

export const STOCK_PATH = "/v2/products/stocks";
export const LABEL_STATUS_PATH = "/v2/posting/fbs/package-label/get";
export const ACT_STATUS_PATH = "/v2/posting/fbs/act/check-status";

const ACCOUNT_LIMIT: Limit = { name: "account", requests: 50, perMs: 1000, burst: 1 };
const STOCK_LIMIT: Limit = { name: "stock-writes", requests: 80, perMs: 60_000, burst: 1 };

/** Every method has a limit of its own, so that Ozon throttling one does not make us pause the rest. */
export function limitsOf(path: string): readonly [method: Limit, account: Limit] {
  // Our own figure, for the calls that are repeated until a file is ready.
  if (path === LABEL_STATUS_PATH || path === ACT_STATUS_PATH)
    return [{ name: path, requests: 1, perMs: 1000, burst: 3 }, ACCOUNT_LIMIT];
  return [path === STOCK_PATH ? STOCK_LIMIT : { ...ACCOUNT_LIMIT, name: path }, ACCOUNT_LIMIT];
}

export const STOCK_WRITE_ITEMS = 100;
/** For every call but a stock write. */
export const MAX_ITEMS = 1000;
export const MAX_QUANTITY = 999_999;
/** Between writes to one offer's warehouse. Ozon's 30 s run from when it applies a write, not from when we send it. */
export const PAIR_INTERVAL_MS = 31_000;
export const PRICE_WRITES_PER_HOUR = 10;
