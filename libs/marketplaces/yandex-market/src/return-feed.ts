import type { ReturnFeed, ReturnPage } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, atPage, isShopClosed, nextToken, Refusal } from "./api";
import { isOpen, isSellers, layoutOf } from "./layout";
import { DAY_MS, MINUTE_MS } from "./quotas";
import { returnsRead, sortReturns } from "./returns";

const FIRST_LOOK_MS = 30 * DAY_MS;

const cursorSchema = z.object({
  /** By shop: when its last finished reading began. */
  readToMs: z.record(z.string(), z.number()),
  /** The shops that are left in this round. */
  queue: z.array(z.string()),
  page: z.object({ startedAtMs: z.number(), token: z.string() }).optional(),
});
type Cursor = z.infer<typeof cursorSchema>;

async function shopsToRead(api: Api): Promise<string[]> {
  const { shops } = await layoutOf(api).get();
  return shops.filter((shop) => isOpen(shop) && isSellers(shop)).map((shop) => shop.id);
}

export function createReturnFeed(api: Api): ReturnFeed {
  return {
    intervalMs: 5 * MINUTE_MS,
    async read({ cursor, now }) {
      const { readToMs, page, ...saved } = cursorSchema.parse(cursor ?? { readToMs: {}, queue: [] });
      const queue = saved.queue.length > 0 ? saved.queue : await shopsToRead(api);
      const [shopId, ...others] = queue;
      const done = (next: Cursor): ReturnPage => ({
        returns: [],
        cursor: next,
        more: next.queue.length > 0,
      });
      if (shopId === undefined) return done({ readToMs, queue });

      const startedAtMs = page?.startedAtMs ?? now.getTime();
      const fromMs = Math.min(readToMs[shopId] ?? startedAtMs - FIRST_LOOK_MS, startedAtMs);
      try {
        const reply = await api.call(atPage(returnsRead(shopId, fromMs), page?.token));
        const token = nextToken(reply, page?.token);
        const next =
          token === undefined
            ? { readToMs: { ...readToMs, [shopId]: startedAtMs }, queue: others }
            : { readToMs, queue, page: { startedAtMs, token } };
        return { ...done(next), ...sortReturns(reply.list) };
      } catch (error) {
        // A shop that has closed, or a token that has expired, is tried afresh in the next round.
        const skips = error instanceof Refusal && (page !== undefined || error.status === 404);
        if (skips || isShopClosed(error)) return done({ readToMs, queue: others });
        throw error;
      }
    },
  };
}
