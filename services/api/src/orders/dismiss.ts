import {
  bulkReply,
  dismissUnclearItems,
  endOrders,
  retryingDeadlocks,
  slug,
  type UnclearKey,
} from "@shelfsync/catalog";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { route } from "../http/route";
import { verdictsOf } from "./verdicts";

const dismissal = z.strictObject({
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

const keyOf = ({ account, kind, id }: UnclearKey): string => `${account}/${kind}/${id}`;

export const dismissRoute = route("POST /tenants/:tenant/orders/dismiss", {
  summary: "Take unclear orders or returns out of the inbox, and let the stock that they held back be raised",
  body: bulkOf(dismissal),
  reply: bulkReply,
  async handle({ database, params, body }) {
    const items = body.flatMap(({ data }) => data ?? []);
    return retryingDeadlocks(() =>
      database.transaction(async (sql) => {
        const dismissed = new Set((await dismissUnclearItems(sql, params.tenant, items)).map(keyOf));
        const ended = new Set<string>();
        const toEnd = items.filter((item) => item.kind === "order" && dismissed.has(keyOf(item)));
        for (const [account, orders] of Map.groupBy(toEnd, (item) => item.account)) {
          const endings = new Map(orders.flatMap(({ id, units }) => (units ? [[id, units] as const] : [])));
          if (endings.size === 0) continue;
          for (const id of await endOrders(sql, { tenantId: params.tenant, account }, endings))
            ended.add(keyOf({ account, kind: "order", id }));
        }
        return verdictsOf(body, (item) => {
          if (!dismissed.has(keyOf(item)))
            return {
              status: "rejected",
              code: "not-found",
              detail: `There is no unclear ${item.kind} ${item.id}.`,
            };
          return item.units && !ended.has(keyOf(item))
            ? {
                status: "done",
                code: "nothing-reserved",
                detail: "It is no active order, so no stock moved.",
              }
            : { status: "done" };
        });
      }),
    );
  },
});
