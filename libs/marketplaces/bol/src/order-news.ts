// Finds new and changed orders. bol pages by number, newest order first, so an order that leaves the list
// between two pages makes the next page skip another.
// - In an interval that cannot hit a new order: all before it were placed later still, and so stay in the interval.
//   Only the pagination of an interval therefore claims coverage.
// - In a catch-up it can, so a search of several pages is repeated until it finds no unseen order.
import {
  isoDate,
  isRefusal,
  MINUTE_MS,
  type OrderQuery,
  sizeOf,
  type Step,
  type StepPage,
} from "@shelfsync/ports";
import { z } from "zod";

import type { OrderPages } from "./order-pages";
import { catchUpSearches, EVERYTHING, intervalMinutes, SLACK_MS } from "./order-windows";

/** How late bol may list an order for every poll to find it. */
const OVERLAP_MS = MINUTE_MS;
/** A page number that is older than this no longer marks a position. */
const PAGE_LIFE_MS = 5 * MINUTE_MS;
const MAX_PASSES = 3;

const paginationSchema = z.object({
  startedAtMs: z.number(),
  savedAtMs: z.number(),
  page: z.int(),
  /** Absent for an interval. `metStranger` says that this pass found an order that we had not seen. */
  catchUp: z.object({ searches: z.array(z.string()), pass: z.int(), metStranger: z.boolean() }).optional(),
});
type Pagination = z.infer<typeof paginationSchema>;
type CatchUp = NonNullable<Pagination["catchUp"]>;

/** `readToMs` is when the last finished pagination began, and `walk` is the one under way. */
const stateSchema = z.object({ readToMs: z.number(), walk: paginationSchema.optional() });

const firstPass = (searches: string[]): CatchUp => ({ searches, pass: 1, metStranger: false });

export function newsStep(pages: OrderPages, speed: number): Step {
  const overlapMs = Math.max(1000, OVERLAP_MS / speed);

  async function readInterval(
    minutes: number,
    readToMs: number,
    position: Pagination,
    query: OrderQuery,
  ): Promise<StepPage> {
    const askedAtMs = performance.now();
    const listed = await pages.list({ "change-interval-minute": minutes }, position.page);
    // bol counts back from when the request arrives, which a long wait for budget makes too late.
    if (performance.now() - askedAtMs > SLACK_MS) return { orders: [], state: { readToMs }, next: "at-once" };
    if (sizeOf(listed) === 0) {
      const coveredUntil = new Date(position.startedAtMs);
      return { orders: [], state: { readToMs: position.startedAtMs }, coveredUntil, next: { delayMs: 0 } };
    }
    const { found } = await pages.examine(listed, query);
    return { ...found, state: { readToMs, walk: { ...position, page: position.page + 1 } }, next: "at-once" };
  }

  async function readCatchUp(
    catchUp: CatchUp,
    readToMs: number,
    position: Pagination,
    query: OrderQuery,
  ): Promise<StepPage> {
    const [search = EVERYTHING, ...later] = catchUp.searches;
    const filter = search === EVERYTHING ? undefined : { "latest-change-date": search };
    const listed = await pages.list(filter, position.page).catch((error: unknown) => {
      // A date that has yet to begin on bol's calendar, or that has left its history during a long absence.
      const nowMs = query.now.getTime();
      const [oldest = ""] = catchUpSearches(0, nowMs);
      if (filter && isRefusal(error, 400) && (search > isoDate(nowMs) || search < oldest))
        return { items: [], unreadable: [] };
      throw error;
    });
    const { found, unseenOrders } = await pages.examine(listed, query);
    const goOn = (page: number, remaining: CatchUp): StepPage => ({
      ...found,
      state: { readToMs, walk: { ...position, page, catchUp: remaining } },
      next: "at-once",
    });

    if (sizeOf(listed) > 0) {
      const metStranger = unseenOrders.some(({ placedAt }) => placedAt.getTime() <= position.startedAtMs);
      return goOn(position.page + 1, { ...catchUp, metStranger: catchUp.metStranger || metStranger });
    }
    if (position.page > 2 && catchUp.metStranger && catchUp.pass < MAX_PASSES)
      return goOn(1, { ...catchUp, pass: catchUp.pass + 1, metStranger: false });
    if (later.length > 0) return goOn(1, firstPass(later));
    return { ...found, state: { readToMs: position.startedAtMs }, next: "at-once" };
  }

  return (state, query) => {
    const nowMs = query.now.getTime();
    const fresh: Pagination = { startedAtMs: nowMs, savedAtMs: nowMs, page: 1 };
    const saved = stateSchema.parse(
      state ?? { readToMs: nowMs, walk: { ...fresh, catchUp: firstPass([EVERYTHING]) } },
    );
    const readToMs = Math.min(saved.readToMs, nowMs);
    const { startedAtMs, savedAtMs, page, catchUp } = saved.walk ?? fresh;
    const resumes = nowMs >= savedAtMs && nowMs - savedAtMs < PAGE_LIFE_MS;
    const position = {
      startedAtMs: Math.min(startedAtMs, nowMs),
      savedAtMs: nowMs,
      page: resumes ? page : 1,
    };
    if (catchUp) return readCatchUp(catchUp, readToMs, position, query);

    const sinceMs = readToMs - overlapMs;
    const minutes = intervalMinutes(sinceMs, nowMs);
    return minutes === undefined
      ? readCatchUp(firstPass(catchUpSearches(sinceMs, nowMs)), readToMs, fresh, query)
      : readInterval(minutes, readToMs, resumes ? position : fresh, query);
  };
}
