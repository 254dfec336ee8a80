// An order does not say why it was cancelled, so we note the items that we cancel for lack of stock.
import { DAY_MS } from "@shelfsync/ports";

import { type Api, readEach } from "./api";
import type { Item } from "./order";

/** As long as bol lists an order. */
const KEPT_MS = 90 * DAY_MS;

const keyOf = ({ orderItemId }: Item): string => `out-of-stock/${orderItemId}`;

export const noteLackOfStock = (api: Api, item: Item): Promise<void> =>
  api.connection.cache.set(keyOf(item), true, KEPT_MS);

/** A note counts only once bol shows the cancellation. */
export async function lackedStock(api: Api, items: readonly Item[]): Promise<boolean> {
  const cancelled = items.filter(({ quantityCancelled = 0 }) => quantityCancelled > 0);
  return (await readEach(cancelled, (item) => api.connection.cache.get(keyOf(item)))).includes(true);
}
