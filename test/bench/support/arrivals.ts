// When Ozon's simulator got each change.
import { ON_HAND } from "./sellers.ts";
import { waitUntil } from "./wait.ts";

/** Fast enough that no limit holds a request back for more than a few milliseconds. */
export const LIMITS_OFF = {
  speed: 50,
  // A faster sandbox would also shorten the time between polls of orders. These keep it as it is on Ozon.
  settings: { SHELFSYNC_ORDER_POLL_MS: String(10_000 * 50), SHELFSYNC_ORDER_EARLY_POLL_MS: "2000" },
};

/** One change in ten sells out; the others are falls and raises. */
export const mixedOnHand = (random) => (random() < 0.1 ? 0 : ON_HAND + (random() < 0.5 ? -10 : 10));

export async function stockWrites(stack, filter = {}) {
  const query = new URLSearchParams({ path: "/v2/products/stocks", ...filter });
  return (await stack.sandbox("GET", `calls?${query}`)).map(({ seq, at, account, requestBody }) => ({
    seq,
    atMs: Date.parse(at),
    seller: account,
    items: requestBody.stocks,
  }));
}

export function ledgerShows(stack, changes, condition = "l.dirty_since IS NULL") {
  return waitUntil(
    "the ledger has every change",
    async () => {
      const behind = await stack.database.rows(
        `SELECT FROM json_to_recordset($1) AS n(seller text, sku text, "onHand" int)
         JOIN catalog.known_locations k ON k.tenant_id = n.seller
         JOIN delivery.ledger l ON (l.kind, l.tenant_id, l.account, l.target) = ('stock', n.seller, n.seller, k.location || '/' || n.sku)
         WHERE NOT (l.value = n."onHand" AND ${condition}) LIMIT 1`,
        [JSON.stringify(changes)],
      );
      return behind.length === 0;
    },
    { everyMs: 500 },
  );
}

/** Adds `latencyMs` to each change: until the first request that carried it. */
export async function withLatencies(stack, changes) {
  await ledgerShows(stack, changes);
  const arrivals = new Map();
  for (const account of new Set(changes.map(({ seller }) => seller))) {
    for (const { atMs, items } of (await stockWrites(stack, { account })).toReversed())
      for (const item of items) arrivals.set(`${account}/${item.offer_id}/${item.stock}`, atMs);
  }
  return changes.map((change) => {
    const arrivedAtMs = arrivals.get(`${change.seller}/${change.sku}/${change.onHand}`);
    if (arrivedAtMs === undefined) throw new Error(`No request carried ${JSON.stringify(change)}.`);
    return { ...change, latencyMs: arrivedAtMs - change.atMs };
  });
}
