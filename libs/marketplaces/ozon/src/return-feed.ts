// A round reads the FBS list up to now, and then the rFBS list.
import { type ReturnFeed, type ReturnPage, VendorError, wireId } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { DAY_MS } from "./posting-queries";
import { readFbsReturns, readRfbsReturns } from "./return-lists";

const PAGE_SIZE = 500;
const WINDOW_MS = 30 * DAY_MS;
const OVERLAP_MS = 3_600_000;
/** An rFBS request has no date of change, so it is read again in every round until it is this old. */
const RFBS_FOLLOW_MS = 60 * DAY_MS;
/** Stands in the inbox for the whole list, while it cannot be read. */
const RFBS_LIST_ID = "rfbs-list";

const pageSchema = z.object({ toMs: z.number(), lastId: wireId });
const cursorSchema = z.object({
  fromMs: z.number(),
  page: pageSchema.optional(),
  /** When the last finished reading of the rFBS list began. */
  rfbsReadToMs: z.number().optional(),
  /** Set while it is the rFBS list's turn. */
  rfbsPage: pageSchema.optional(),
});

type Cursor = z.infer<typeof cursorSchema> & { readonly rfbsReadToMs: number };

async function readFbs(api: Api, saved: Cursor, nowMs: number): Promise<ReturnPage> {
  const fromMs = Math.min(saved.fromMs, nowMs - OVERLAP_MS);
  const { toMs, lastId } = saved.page ?? { toMs: Math.min(nowMs, fromMs + WINDOW_MS), lastId: "0" };
  const { nextId, ...found } = await readFbsReturns(api, { fromMs, toMs, lastId, limit: PAGE_SIZE });
  const { rfbsReadToMs } = saved;
  const rfbsPage = toMs < nowMs - OVERLAP_MS ? undefined : { toMs: nowMs, lastId: "0" };
  const cursor: Cursor =
    nextId === undefined
      ? { fromMs: toMs - OVERLAP_MS, rfbsReadToMs, rfbsPage }
      : { fromMs, page: { toMs, lastId: nextId }, rfbsReadToMs };
  return { ...found, cursor, more: true };
}

async function readRfbs(
  api: Api,
  saved: Cursor,
  { toMs, lastId }: z.infer<typeof pageSchema>,
): Promise<ReturnPage> {
  const fromMs = Math.min(saved.rfbsReadToMs, toMs) - RFBS_FOLLOW_MS;
  const ended: Cursor = { ...saved, rfbsPage: undefined };
  try {
    const { nextId, ...found } = await readRfbsReturns(api, { fromMs, toMs, lastId, limit: PAGE_SIZE });
    const cursor: Cursor =
      nextId === undefined
        ? { ...ended, rfbsReadToMs: toMs }
        : { ...saved, rfbsPage: { toMs, lastId: nextId } };
    return { ...found, settledIds: [...found.settledIds, RFBS_LIST_ID], cursor, more: nextId !== undefined };
  } catch (error) {
    // This list alone may be refused or broken, and FBS returns must go on.
    if (!(error instanceof VendorError) || error.kind === "throttled" || error.kind === "not-sent")
      throw error;
    const unclear = [{ id: RFBS_LIST_ID, code: error.code, message: error.message, offerIds: [] }];
    return { returns: [], unclear, cursor: ended, more: false };
  }
}

export function createReturnFeed(api: Api): ReturnFeed {
  return {
    intervalMs: 300_000,
    async read({ cursor, now }) {
      const nowMs = now.getTime();
      const stored = cursorSchema.parse(cursor ?? { fromMs: nowMs - WINDOW_MS, rfbsReadToMs: nowMs });
      const saved = { ...stored, rfbsReadToMs: stored.rfbsReadToMs ?? stored.fromMs };
      return saved.rfbsPage ? readRfbs(api, saved, saved.rfbsPage) : readFbs(api, saved, nowMs);
    },
  };
}
