// What Ozon's actions share: the reading that each begins with, and the ways in which one ends.
import {
  clip,
  lenient,
  listOf,
  refusedError,
  type RequestStep,
  SECOND_MS,
  unknownError,
  type WriteStep,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { type CancellationRequest, cancellationRequests, isUnanswered } from "../cancellation-requests";
import { isRfbs } from "../handling";
import { type Posting, postingSchema } from "../posting";
import { GET_PATH } from "../posting-queries";
import { type Stage, STATES } from "../states";

const readingSchema = z.object({
  result: postingSchema.extend({
    related_postings: lenient(z.object({ related_posting_numbers: z.array(z.string()) })),
  }),
});

export type ReadPosting = z.infer<typeof readingSchema>["result"] & { readonly stage: Stage };

export async function readAfresh(api: Api, postingNumber: string): Promise<ReadPosting> {
  const body = { posting_number: postingNumber, with: { related_postings: true } };
  const { result } = await api.post(GET_PATH, body, readingSchema);
  if (result.status === undefined)
    throw unknownError("unreadable-reply", "Ozon gave a posting with no status");
  const stage = STATES.status.get(result.status);
  if (stage) return { ...result, stage };
  const message = `Ozon's status "${clip(result.status)}" is unknown, so act on the order in the portal`;
  throw refusedError("unknown-state", message);
}

export async function unansweredRequest(
  api: Api,
  posting: Posting,
): Promise<CancellationRequest | undefined> {
  return isRfbs(posting)
    ? (await cancellationRequests(api, posting.posting_number)).find(isUnanswered)
    : undefined;
}

export const DONE: RequestStep = { status: "done" };
export const doneWith = (code: string, message: string): RequestStep => ({ status: "done", code, message });
export const refused = (code: string, message: string): RequestStep => ({ status: "refused", code, message });
export const waiting = (
  code: string,
  message: string,
  retryInMs = 2 * SECOND_MS,
  memo?: unknown,
): RequestStep => ({
  status: "waiting",
  code,
  message,
  retryInMs,
  memo,
});

export const SPLIT = refused(
  "order-split",
  "Ozon has split this posting. Act on the postings that took its units.",
);

export const isBeingPacked = (posting: Posting): boolean =>
  posting.status === "awaiting_packaging" &&
  posting.available_actions?.includes("ship_async_in_process") === true;
export const BEING_PACKED = waiting("packing", "Ozon is packing it", SECOND_MS);

/** A write whose reply says nothing that the next reading does not. */
export const write = (api: Api, name: string, path: string, body: object): WriteStep => ({
  status: "write",
  name,
  async send(send) {
    await api.post(path, body, z.object({}), send);
  },
});

const verdictsSchema = z.object({
  result: listOf(z.object({ result: lenient(z.boolean()), error: lenient(z.string()) })),
});

/** For the calls that give a verdict per posting inside a 200. */
export const writeWithVerdict = (api: Api, name: string, path: string, body: object): WriteStep => ({
  status: "write",
  name,
  async send(send) {
    const [verdict] = (await api.post(path, body, verdictsSchema, send)).result.items;
    if (verdict?.error) throw refusedError(clip(verdict.error), `Ozon ${path}: ${clip(verdict.error)}`);
    if (!verdict?.result) throw unknownError("no-verdict", `Ozon ${path} gave no verdict on the posting`);
  },
});
