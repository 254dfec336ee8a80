// Ozon lists FBS returns and rFBS buyers' requests apart, with ids and states of their own.
import type { ReturnSnapshot } from "@shelfsync/domain";
import {
  clip,
  jsonInteger,
  lenient,
  type List,
  listOf,
  type UnclearItem,
  unknownState,
  Unreadable,
  unreadableItem,
  VendorError,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId } from "./api";
import { lineIdOf, productIdsSchema } from "./posting";
import { STATES, type Way } from "./states";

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

export interface ReturnQuery {
  readonly fromMs: number;
  readonly toMs: number;
  /** "0" for the first page. */
  readonly lastId: string;
  readonly limit: number;
}

export interface Returns {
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

const iso = (ms: number): string => new Date(ms).toISOString();

/** By when their state last changed. */
export async function readFbsReturns(
  api: Api,
  { fromMs, toMs, lastId, limit }: ReturnQuery,
): Promise<Returns> {
  const filter = { visual_status_change_moment: { time_from: iso(fromMs), time_to: iso(toMs) } };
  const reply = await api.post(
    "/v1/returns/list",
    { filter, limit, last_id: jsonInteger(lastId) },
    fbsSchema,
  );
  const endId = reply.returns.items.at(-1)?.id ?? lastId;
  if (reply.has_next && endId === lastId) {
    throw new VendorError("unknown", "stuck-cursor", "Ozon promised more returns but gave no way to them");
  }
  const nextId = reply.has_next === false || endId === lastId ? undefined : endId;
  return { ...sort(reply.returns, fbsClaim), nextId };
}

/** By when they were opened. Only an empty page shows the end. */
export async function readRfbsReturns(
  api: Api,
  { fromMs, toMs, lastId, limit }: ReturnQuery,
): Promise<Returns> {
  const filter = { created_at: { from: iso(fromMs), to: iso(toMs) } };
  const body = { filter, limit, last_id: lastId === "0" ? undefined : jsonInteger(lastId) };
  const { returns } = await api.post("/v2/returns/rfbs/list", body, rfbsSchema);
  const endId = returns.items.at(-1)?.return_id ?? lastId;
  return { ...sort(returns, rfbsClaim), nextId: endId === lastId ? undefined : endId };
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
    returnId: `rfbs-${row.return_id}`,
    state: `${group}/${state}`,
    // An approved request can still end in a partial refund, with the buyer keeping the goods.
    way: byState === "not-coming" ? byState : (STATES.rfbsGroup.get(group.toLowerCase()) ?? byState),
    orderId: row.posting_number,
    lineId: row.product && lineIdOf(row.product),
    // A request names no quantity.
    quantity: 1,
  };
}

function sort<Row>(rows: List<Row>, claimOf: (row: Row) => Claim): Omit<Returns, "nextId"> {
  const returns: ReturnSnapshot[] = [];
  const settledIds: string[] = [];
  // A return sells nothing, so no offer's stock waits for it.
  const unclear = rows.unreadable.map((row) => unreadableItem(row, { offerIds: [] }));
  for (const { returnId, state, way, orderId, lineId, quantity } of rows.items.map(claimOf)) {
    if (way === "not-coming") settledIds.push(returnId);
    else if (!way) unclear.push(unknownState(returnId, clip(state)));
    else if (orderId && lineId && quantity) returns.push({ returnId, orderId, lineId, quantity });
    else {
      const lacking = new Unreadable(null, "it lacks posting_number, its product or the quantity");
      unclear.push(unreadableItem(lacking, { id: returnId, offerIds: [] }));
    }
  }
  return { returns, unclear, settledIds };
}
