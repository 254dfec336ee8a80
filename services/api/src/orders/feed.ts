import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { pageQuery } from "@shelfsync/catalog";
import { route } from "../http/route";
import { orderEvent, readEventRange, readOrderEvents } from "./events";

/** The last event read. Its id shows up a position that a restored database has given out again. */
const mark = z.object({ tenant: z.string(), position: z.int().min(0), eventId: z.string().optional() });
type Mark = z.infer<typeof mark>;

const START_AGAIN = "Catch up from the list of orders, and read the feed again without a cursor.";

export const feedRoute = route("GET /tenants/:tenant/order-events", {
  summary: "Read order events, oldest first. Following `cursor` skips none",
  query: pageQuery.extend({
    cursor: pageQuery.shape.cursor.describe(
      "The `cursor` of the reply before. Without it, from the oldest event kept",
    ),
  }),
  reply: z.object({
    items: z.array(orderEvent),
    cursor: z
      .string()
      .describe("Store it once the items are dealt with. There is one even if there are none"),
    more: z.boolean().describe("Further events are waiting"),
  }),
  async handle({ database, params: { tenant }, query: { cursor, limit } }) {
    const { oldest, newest } = await readEventRange(database, tenant);
    const from = cursor === undefined ? { tenant, position: oldest - 1 } : markOf(cursor, tenant);
    const last = Math.min(newest, from.position + limit);
    const events = await readOrderEvents(database, tenant, from.position, last);
    const seen = events.find(({ position }) => position === from.position);
    if (from.position > newest || (seen && from.eventId && seen.eventId !== from.eventId))
      throw new Refusal(
        "gone",
        "cursor-lost",
        `The cursor's event is unknown, as after a restore from a backup. ${START_AGAIN}`,
      );
    const items = events.filter((event) => event !== seen);
    if (items.length < last - from.position)
      throw new Refusal(
        "gone",
        "cursor-expired",
        `Events after the cursor have outlived the retention. ${START_AGAIN}`,
      );
    const next: Mark = { tenant, position: last, eventId: items.at(-1)?.eventId ?? from.eventId };
    return { items, cursor: Buffer.from(JSON.stringify(next)).toString("base64url"), more: last < newest };
  },
});

function markOf(cursor: string, tenantId: string): Mark {
  try {
    return mark
      .extend({ tenant: z.literal(tenantId) })
      .parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new Refusal("invalid", "invalid-cursor", "The cursor is not one of this seller's order feed.");
  }
}
