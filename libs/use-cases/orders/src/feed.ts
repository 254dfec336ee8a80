import { readOrderEventRange, readOrderEvents, type OrderEvent, type Sql } from "@shelfsync/catalog";
import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

/** The last event read. Its id reveals when a restored database has given the position to another event. */
const bookmark = z.object({ tenant: z.string(), position: z.int().min(0), eventId: z.string().optional() });
type Bookmark = z.infer<typeof bookmark>;

/** Refuses a cursor that it cannot follow without a gap. */
export async function readOrderFeed(
  sql: Sql,
  tenant: string,
  { cursor, limit }: { cursor?: string; limit: number },
): Promise<{ items: OrderEvent[]; cursor: string; more: boolean }> {
  const { oldest, newest } = await readOrderEventRange(sql, tenant);
  const from = cursor === undefined ? { tenant, position: oldest - 1 } : parseCursor(cursor, tenant);
  const last = Math.min(newest, from.position + limit);
  const events = await readOrderEvents(sql, tenant, from.position, last);
  const seen = events.find(({ position }) => position === from.position);
  if (from.position > newest || (seen && from.eventId && seen.eventId !== from.eventId))
    throw gone("cursor-lost", "The cursor's event is unknown, as after a restore from a backup.");
  const items = events.filter((event) => event !== seen);
  if (items.length < last - from.position)
    throw gone("cursor-expired", "Events after the cursor have outlived the retention.");
  const next: Bookmark = { tenant, position: last, eventId: items.at(-1)?.eventId ?? from.eventId };
  return { items, cursor: Buffer.from(JSON.stringify(next)).toString("base64url"), more: last < newest };
}

function gone(code: string, why: string): Refusal {
  const advice = "Catch up from the list of orders, and read the feed again without a cursor.";
  return new Refusal("gone", code, `${why} ${advice}`);
}

function parseCursor(cursor: string, tenantId: string): Bookmark {
  try {
    const given: unknown = JSON.parse(Buffer.from(cursor, "base64url").toString());
    return bookmark.extend({ tenant: z.literal(tenantId) }).parse(given);
  } catch {
    throw new Refusal("invalid", "invalid-cursor", "The cursor is not one of this seller's order feed.");
  }
}
