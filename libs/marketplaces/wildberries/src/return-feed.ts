// Every row of the report is goods on their way to the seller, whatever its free-text `returnStatus` says.
import {
  DAY_MS,
  isoDate,
  lenient,
  listOf,
  type ReturnFeed,
  sizeOf,
  unreadableItem,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { MAX_ITEMS } from "./limits";
import { LINE_ID } from "./task";

const WINDOW_MS = 29 * DAY_MS;
const MOSCOW_OFFSET_MS = 3 * 3_600_000;
/** The `orderId` of goods from Wildberries' own warehouses. */
const NO_TASK = "0";

/** Both are asked for, as what the default gives is not stated. A row that moves meanwhile is met in the second. */
const RETURN_STATES = ["active", "archive"] as const;

const namedRowSchema = z.object({ srid: lenient(z.string().min(1)) });
const reportSchema = z.object({ report: listOf(namedRowSchema.extend({ orderId: wireId })) });

const pageSchema = z.object({ status: z.enum(RETURN_STATES), offset: z.int() });
/** `page` is the next one, while a window is being read. */
const cursorSchema = z.object({ fromMs: z.number(), page: pageSchema.optional() });

type Page = z.infer<typeof pageSchema>;

const FIRST_PAGE: Page = { status: "active", offset: 0 };

export const moscowDate = (ms: number): string => isoDate(ms + MOSCOW_OFFSET_MS);

export async function returnRows(
  api: Api,
  fromMs: number,
  page = FIRST_PAGE,
  limit = MAX_ITEMS,
): Promise<z.infer<typeof reportSchema>["report"]> {
  const query = { dateFrom: moscowDate(fromMs), dateTo: moscowDate(fromMs + WINDOW_MS), ...page, limit };
  return (await api.get("/api/analytics/v1/item-returns", reportSchema, query)).report;
}

export const latestWindowMs = (now: Date): number => now.getTime() - WINDOW_MS;

function pageAfter({ status, offset }: Page, rows: number): Page | undefined {
  if (rows >= MAX_ITEMS) return { status, offset: offset + rows };
  return status === "active" ? { status: "archive", offset: 0 } : undefined;
}

export function createReturnFeed(api: Api): ReturnFeed {
  const { isPlainBase, readsReturns } = api.token;
  return {
    intervalMs: isPlainBase ? 1_920_000 : 900_000,
    async read({ cursor, now }) {
      if (!readsReturns) return { returns: [], cursor, more: false };
      // Rows can join the report long after their date, so the latest window is always read whole.
      const latestFromMs = latestWindowMs(now);
      const saved = cursorSchema.parse(cursor ?? { fromMs: latestFromMs });
      // A window that starts a little later loses only rows that have had four weeks to show up.
      const behind = saved.fromMs < latestFromMs - DAY_MS;
      const fromMs = behind || saved.page ? saved.fromMs : latestFromMs;
      const rows = await returnRows(api, fromMs, saved.page);
      const page = pageAfter(saved.page ?? FIRST_PAGE, sizeOf(rows));

      // A task is one unit, so it comes back once.
      const taskIds = new Set(rows.items.map((row) => row.orderId).filter((id) => id !== NO_TASK));
      return {
        returns: [...taskIds].map((id) => ({ returnId: id, orderId: id, lineId: LINE_ID, quantity: 1 })),
        unclear: rows.unreadable.map((row) =>
          unreadableItem(row, { id: namedRowSchema.safeParse(row.raw).data?.srid, offerIds: [] }),
        ),
        settledIds: rows.items.flatMap((row) => row.srid ?? []),
        cursor: { fromMs: behind && !page ? fromMs + WINDOW_MS : fromMs, page },
        // A base token would wait half an hour for its next call.
        more: (behind || page !== undefined) && !isPlainBase,
      };
    },
  };
}
