// Ozon lists FBS returns and rFBS buyers' requests separately, with ids and states of their own.
import type { ReturnSnapshot } from "@shelfsync/domain";
import {
  clip,
  DAY_MS,
  hasKind,
  isoTime,
  jsonInteger,
  lenient,
  type List,
  listOf,
  type ReturnFeed,
  type ReturnPage,
  stuckCursor,
  type UnclearItem,
  unknownState,
  unreadableItem,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId } from "./api";
import { lineIdOf, productIdsSchema } from "./posting";
import { STATES, type Way } from "./states";

export const RFBS_PREFIX = "rfbs-";

// Rows are judged after parsing, as the next page begins at the last one's id, however odd that row is.
const fbsRowSchema = z.object({
  id: numericId,
  source_id: lenient(numericId),
  schema: lenient(z.string()),
  posting_number: lenient(z.string().min(1)),
  product: lenient(productIdsSchema.extend({ quantity: lenient(z.int().positive()) })),
  visual: lenient(z.object({ status: z.object({ sys_name: z.string() }) })),
});
const fbsSchema = z.object({ returns: listOf(fbsRowSchema), has_next: z.boolean().nullish() });

const rfbsRowSchema = z.object({
  return_id: numericId,
  posting_number: lenient(z.string().min(1)),
  product: lenient(productIdsSchema),
  state: lenient(z.object({ group_state: lenient(z.string()), state: lenient(z.string()) })),
});
const rfbsSchema = z.object({
  // The list is documented as one object.
  returns: z.preprocess(
    (given) => (given && !Array.isArray(given) && Object.keys(given).length > 0 ? [given] : given),
    listOf(rfbsRowSchema),
  ),
});

interface ReturnQuery {
  readonly fromMs: number;
  readonly toMs: number;
  /** "0" for the first page. */
  readonly lastId: string;
  readonly limit: number;
}

interface Returns {
  readonly returns: ReturnSnapshot[];
  readonly unclear: UnclearItem[];
  readonly settledIds: string[];
  /** Undefined at the end. */
  readonly nextId: string | undefined;
}

interface Claim {
  readonly returnId: string;
  readonly state: string;
  readonly way: Way | undefined;
  readonly orderId: string | undefined;
  readonly lineId: string | undefined;
  readonly quantity: number | undefined;
}

/** By when their state last changed. */
export async function readFbsReturns(
  api: Api,
  { fromMs, toMs, lastId, limit }: ReturnQuery,
): Promise<Returns> {
  const filter = { visual_status_change_moment: { time_from: isoTime(fromMs), time_to: isoTime(toMs) } };
  const body = { filter, limit, last_id: jsonInteger(lastId) };
  const reply = await api.post("/v1/returns/list", body, fbsSchema);
  const endId = reply.returns.items.at(-1)?.id ?? lastId;
  if (reply.has_next && endId === lastId)
    throw stuckCursor("Ozon promised more returns but gave no way to them");
  const nextId = reply.has_next === false || endId === lastId ? undefined : endId;
  return { ...classify(reply.returns, fbsClaim), nextId };
}

/** By when they were opened. Only an empty page shows the end. */
export async function readRfbsReturns(
  api: Api,
  { fromMs, toMs, lastId, limit }: ReturnQuery,
): Promise<Returns> {
  const filter = { created_at: { from: isoTime(fromMs), to: isoTime(toMs) } };
  const body = { filter, limit, last_id: lastId === "0" ? undefined : jsonInteger(lastId) };
  const { returns } = await api.post("/v2/returns/rfbs/list", body, rfbsSchema);
  const endId = returns.items.at(-1)?.return_id ?? lastId;
  return { ...classify(returns, rfbsClaim), nextId: endId === lastId ? undefined : endId };
}

function fbsClaim(row: z.infer<typeof fbsRowSchema>): Claim {
  const state = row.visual?.status.sys_name ?? "(none)";
  return {
    // A return that Ozon renumbers keeps its former id in `source_id`.
    returnId: row.source_id ?? row.id,
    state,
    way: row.schema?.toUpperCase() === "FBO" ? "not-coming" : STATES.returnState.get(state),
    orderId: row.posting_number,
    lineId: row.product && lineIdOf(row.product),
    quantity: row.product?.quantity,
  };
}

function rfbsClaim(row: z.infer<typeof rfbsRowSchema>): Claim {
  const { group_state: group = "(none)", state = "(none)" } = row.state ?? {};
  const byState = STATES.returnState.get(state);
  return {
    returnId: RFBS_PREFIX + row.return_id,
    state: `${group}/${state}`,
    // An approved request can still end in a partial refund, with the buyer keeping the goods.
    way: byState === "not-coming" ? byState : (STATES.rfbsGroup.get(group.toLowerCase()) ?? byState),
    orderId: row.posting_number,
    lineId: row.product && lineIdOf(row.product),
    // A request names no quantity.
    quantity: 1,
  };
}

function classify<Row>(rows: List<Row>, claimOf: (row: Row) => Claim): Omit<Returns, "nextId"> {
  const returns: ReturnSnapshot[] = [];
  const settledIds: string[] = [];
  // A return sells nothing, so no offer's stock waits for it.
  const unclear = rows.unreadable.map((row) => unreadableItem(row, { offerIds: [] }));
  for (const { returnId, state, way, orderId, lineId, quantity } of rows.items.map(claimOf)) {
    if (way === "not-coming") settledIds.push(returnId);
    else if (!way) unclear.push(unknownState(returnId, clip(state)));
    else if (orderId && lineId && quantity) returns.push({ returnId, orderId, lineId, quantity });
    else {
      const lacking = "it lacks posting_number, its product or the quantity";
      unclear.push(unreadableItem(lacking, { id: returnId, offerIds: [] }));
    }
  }
  return { returns, unclear, settledIds };
}

// A poll reads the FBS list up to now, and then the rFBS list.

const PAGE_SIZE = 500;
const WINDOW_MS = 30 * DAY_MS;
const OVERLAP_MS = 3_600_000;
/** An rFBS request has no date of change, so it is read again in every poll until it is this old. */
const RFBS_FOLLOW_MS = 60 * DAY_MS;
/** Stands in the inbox for the whole list, while it cannot be read. */
const RFBS_LIST_ID = "rfbs-list";

const pageSchema = z.object({ toMs: z.number(), lastId: wireId });
const cursorSchema = z.object({
  fromMs: z.number(),
  page: pageSchema.optional(),
  /** When the last finished reading of the rFBS list began. */
  rfbsReadToMs: z.number().optional(),
  /** Set while the rFBS list is being read. */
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
    if (!hasKind(error, "account", "refused", "unknown")) throw error;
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
