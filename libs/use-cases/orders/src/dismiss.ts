import {
  dismissUnclearItems,
  endOrders,
  judgeItems,
  rejection,
  retryingDeadlocks,
  slug,
  validItems,
  type Database,
  type ParsedItems,
  type Sql,
  type UnclearKey,
  type Verdicts,
} from "@shelfsync/catalog";
import { z } from "zod";

export const dismissal = z.strictObject({
  account: slug,
  kind: z.enum(["order", "return"]).default("order"),
  id: z
    .string()
    .max(500)
    .regex(/^[^\0\p{Cs}]*$/u, "must be text")
    .describe("The inbox item's `ref`"),
  units: z
    .enum(["never-left", "left"])
    .optional()
    .describe(
      "For an order that is over and still reserves units. It ends as cancelled, and they are freed or come off `on_hand`",
    ),
});
type Items = ParsedItems<z.infer<typeof dismissal>>;

const keyOf = ({ account, kind, id }: UnclearKey): string => `${account}/${kind}/${id}`;

export function dismissUnclear(database: Database, tenantId: string, items: Items): Promise<Verdicts> {
  return retryingDeadlocks(() => database.transaction((sql) => dismiss(sql, tenantId, items)));
}

async function dismiss(transaction: Sql, tenantId: string, items: Items): Promise<Verdicts> {
  const valid = validItems(items);
  const dismissed = new Set((await dismissUnclearItems(transaction, tenantId, valid)).map(keyOf));
  const toEnd = valid.filter((item) => item.kind === "order" && item.units && dismissed.has(keyOf(item)));
  const ended = new Set<string>();
  for (const [account, orders] of Map.groupBy(toEnd, (item) => item.account)) {
    const endings = new Map(orders.flatMap(({ id, units }) => (units ? [[id, units] as const] : [])));
    for (const id of await endOrders(transaction, { tenantId, account }, endings))
      ended.add(keyOf({ account, kind: "order", id }));
  }
  return judgeItems(items, (item) => {
    if (!dismissed.has(keyOf(item)))
      return rejection("not-found", `There is no unclear ${item.kind} ${item.id}.`);
    if (!item.units || ended.has(keyOf(item))) return { status: "done" };
    return { status: "done", code: "nothing-reserved", detail: "It is no active order, so no stock moved." };
  }).reply;
}
