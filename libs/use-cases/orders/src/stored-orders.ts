import { readOrders, type Sql } from "@shelfsync/catalog";
import type { Order, OrderLine } from "@shelfsync/domain";
import { Refusal } from "@shelfsync/runtime";

import { keyOf, type OrderKey } from "./fields";

/** By `keyOf`. */
export async function readOrdersByKey(
  sql: Sql,
  tenantId: string,
  keys: readonly OrderKey[],
): Promise<Map<string, Order>> {
  const orders = new Map<string, Order>();
  for (const [account, ofAccount] of Map.groupBy(keys, (key) => key.account)) {
    const ids = ofAccount.map(({ orderId }) => orderId);
    for (const order of await readOrders(sql, { tenantId, account }, ids))
      orders.set(keyOf({ ...order, account }), order);
  }
  return orders;
}

/** Rejects one item of a batch. */
export const reject = (code: string, detail: string): Refusal => new Refusal("refused", code, detail);

export const noSuchOrder = ({ account, orderId }: OrderKey): Refusal =>
  new Refusal("missing", "not-found", `There is no order ${orderId} on ${account}.`);

export function lineNamed(
  { lines, orderId }: Order,
  { lineId, sku }: { lineId?: string; sku?: string },
): OrderLine {
  const [line, other] = lines.filter(
    (each) => (lineId ?? each.lineId) === each.lineId && (sku ?? each.sku) === each.sku,
  );
  if (!line) throw reject("no-such-line", `Order ${orderId} has no line ${lineId ?? sku ?? ""}.`);
  if (other) throw reject("ambiguous-line", `Order ${orderId} has several such lines. Give the \`lineId\`.`);
  return line;
}
