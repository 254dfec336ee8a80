// Marktplaats documents no limit, so these are our own. Tokens have theirs, as every other call waits on one.
import type { Limit } from "@shelfsync/ports";

export const CALL_LIMIT: Limit = { name: "calls", requests: 5, perMs: 1000, burst: 5 };
export const TOKEN_LIMIT: Limit = { name: "tokens", requests: 1, perMs: 1000, burst: 2 };

export const PAGE_ITEMS = 100;
