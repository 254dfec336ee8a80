// Packing a part splits it off as a new posting, and a repeat would split off another. So the memo records the
// order's postings and this one's units before the write, and any change in them forbids a repeat.
import {
  lenient,
  MINUTE_MS,
  type Attempt,
  type RequestStep,
  SECOND_MS,
  unlessMissing,
  type WriteStep,
} from "@shelfsync/ports";
import { isEqual } from "es-toolkit";
import { z } from "zod";

import type { Api } from "../api";
import { packingStageOf } from "../handling";
import { orderNumberOf, postingsOfOrders } from "../posting-queries";
import { isBeingPacked, readAfresh, type ReadPosting, refused, waiting } from "./steps";
import { productId, type Units, unitsIn } from "./units";

export const PACK_PART = "pack-part";

/** How long a new posting may take to appear after its parent has lost the units. */
const APPEAR_MS = 30 * MINUTE_MS;

const memoSchema = z.object({
  postingsBefore: z.array(z.string()),
  unitsBefore: z.array(z.tuple([z.string(), z.number()])),
  /** The posting that Ozon's reply named, or that we have begun to work on. */
  child: z.string().optional(),
  missedSinceMs: z.number().optional(),
});
const replySchema = z.object({ result: lenient(z.string().min(1)) });

/** Either source may lag, so both are asked. */
async function relativesOf(api: Api, posting: ReadPosting, now: Date): Promise<string[]> {
  const orderNumber = posting.order_number ?? orderNumberOf(posting.posting_number);
  const listed = await postingsOfOrders(api, [orderNumber], now.getTime());
  const related = posting.related_postings?.related_posting_numbers ?? [];
  return [
    ...new Set([posting.posting_number, ...related, ...listed.items.map((each) => each.posting_number)]),
  ];
}

export async function packPart(
  api: Api,
  posting: ReadPosting,
  part: Units,
  exemplarIds: ReadonlyMap<string, string[]>,
  attempt: Attempt,
): Promise<WriteStep> {
  const memo = memoSchema.safeParse(attempt.memo).data ?? {
    postingsBefore: await relativesOf(api, posting, attempt.now),
    unitsBefore: [...unitsIn(posting)],
  };
  const products = [...part].map(([lineId, quantity]) => ({
    product_id: productId(lineId),
    quantity,
    exemplarsIds: exemplarIds.get(lineId),
  }));
  const body = { posting_number: posting.posting_number, products };
  return {
    status: "write",
    name: PACK_PART,
    memo,
    async send(send) {
      const { result: child } = await api.post("/v4/posting/fbs/ship/package", body, replySchema, send);
      return { memo: { ...memo, child } };
    },
  };
}

const showsPacking = (posting: ReadPosting): boolean =>
  ["packed", "handed-over"].includes(packingStageOf(posting) ?? "") ||
  isBeingPacked(posting) ||
  posting.substatus === "ship_failed";

/** The parent's own number counts only once it holds just the part, or all of it would be packed. */
async function namedChild(
  api: Api,
  parent: ReadPosting,
  part: Units,
  id: string,
): Promise<ReadPosting | undefined> {
  if (id !== parent.posting_number) return readAfresh(api, id).catch(unlessMissing);
  return isEqual(unitsIn(parent), part) ? parent : undefined;
}

/** For a write whose reply was lost. */
async function findChild(
  api: Api,
  parent: ReadPosting,
  part: Units,
  { postingsBefore, unitsBefore }: z.infer<typeof memoSchema>,
  now: Date,
): Promise<ReadPosting | undefined> {
  const born = (await relativesOf(api, parent, now)).filter((id) => !postingsBefore.includes(id));
  const candidates: ReadPosting[] = [];
  for (const id of born) {
    const posting = await readAfresh(api, id);
    const isOfParent = (posting.parent_posting_number ?? parent.posting_number) === parent.posting_number;
    if (isOfParent && isEqual(unitsIn(posting), part)) candidates.push(posting);
  }
  // The rest may be a new posting too, and with the very same units.
  const isHalf = unitsBefore.every(([lineId, units]) => units === 2 * (part.get(lineId) ?? 0));
  const packed = candidates.find(showsPacking);
  if (packed || isHalf) return packed;
  return candidates.find((each) => each.stage !== "cancelled") ?? candidates[0];
}

/** What came of our write: the posting that has the part, or a step while that is in doubt, or nothing at all. */
export async function tracePart(
  api: Api,
  parent: ReadPosting,
  part: Units,
  { memo: stored, now }: Attempt,
): Promise<{ child: ReadPosting; memo: unknown } | { step: RequestStep } | undefined> {
  const memo = memoSchema.parse(stored);
  const child =
    memo.child === undefined
      ? await findChild(api, parent, part, memo, now)
      : await namedChild(api, parent, part, memo.child);
  if (child) return { child, memo: { ...memo, child: child.posting_number } };

  const isUntouched = parent.stage !== "split" && isEqual(unitsIn(parent), new Map(memo.unitsBefore));
  if (isUntouched && memo.child === undefined) return undefined;
  const { missedSinceMs = now.getTime() } = memo;
  if (now.getTime() - missedSinceMs < APPEAR_MS / api.connection.speed) {
    const message = "Ozon does not show the part's new posting yet";
    return { step: waiting("splitting", message, 30 * SECOND_MS, { ...memo, missedSinceMs }) };
  }
  const message =
    memo.child === undefined
      ? "The posting lost units while a part was being packed, and no new posting is known to be that part. Check the portal."
      : `Ozon said that the part became posting ${memo.child}, and does not show that. Check the portal.`;
  return { step: refused("order-changed", message) };
}
