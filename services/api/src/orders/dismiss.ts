import { dismissUnclearItems, type UnclearKey } from "@shelfsync/catalog";
import { z } from "zod";

import { bulkOf, bulkReply } from "../http/bulk";
import { slug } from "../http/fields";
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
});

const keyOf = ({ account, kind, id }: UnclearKey): string => `${account}/${kind}/${id}`;

export const dismissRoute = route("POST /tenants/:tenant/orders/dismiss", {
  summary: "Take unclear orders or returns out of the inbox, and let the stock that they held back be raised",
  body: bulkOf(dismissal),
  reply: bulkReply,
  async handle({ database, params, body }) {
    const items = body.flatMap(({ data }) => data ?? []);
    const dismissed = new Set((await dismissUnclearItems(database, params.tenant, items)).map(keyOf));
    return verdictsOf(body, (item) =>
      dismissed.has(keyOf(item))
        ? { status: "done" }
        : { status: "rejected", code: "not-found", detail: `There is no unclear ${item.kind} ${item.id}.` },
    );
  },
});
