// An rFBS buyer's request to cancel. It changes nothing on the posting, and has a list of its own.
import type { OrderSnapshot } from "@shelfsync/domain";
import {
  hasKind,
  HOUR_MS,
  jsonInteger,
  lenient,
  listOf,
  paginate,
  sizeOf,
  unknownError,
  VendorError,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId } from "./api";
import { isRfbs } from "./handling";
import type { Posting } from "./posting";

const requestSchema = z.object({
  cancellation_id: numericId,
  posting_number: z.string(),
  state: z.object({ state: z.string() }),
});
const pageSchema = z.object({ result: listOf(requestSchema), last_id: lenient(numericId) });

export type CancellationRequest = z.infer<typeof requestSchema>;

export const isUnanswered = ({ state }: CancellationRequest): boolean => state.state === "ON_APPROVAL";

/** All of one posting's requests, or else the account's unanswered ones. */
export async function cancellationRequests(api: Api, postingNumber?: string): Promise<CancellationRequest[]> {
  const filters = postingNumber
    ? { state: "ALL", posting_number: [postingNumber] }
    : { state: "ON_APPROVAL" };
  const read = (lastId: string | undefined) =>
    api.post(
      "/v2/conditional-cancellation/list",
      { filters, limit: 500, last_id: lastId && jsonInteger(lastId) },
      pageSchema,
    );
  const requests: CancellationRequest[] = [];
  for await (const { result } of paginate("Ozon", read, (page, sent) =>
    sizeOf(page.result) > 0 && page.last_id !== sent ? page.last_id : undefined,
  )) {
    // The one that cannot be read may be the one that forbids shipping.
    if (result.unreadable[0])
      throw unknownError(
        "unreadable-reply",
        `Unreadable request to cancel (${result.unreadable[0].problem})`,
      );
    requests.push(...result.items);
  }
  return requests.filter((request) => (postingNumber ?? request.posting_number) === request.posting_number);
}

/** Makes a function that says of active rFBS orders whether a request waits. Orders go on without it if that fails. */
export function requestNoter(api: Api) {
  // Ozon cuts off sellers who keep repeating a failing request.
  let askAgainAtMs = 0;

  return async (
    orders: readonly OrderSnapshot[],
    postings: readonly Posting[],
    nowMs: number,
  ): Promise<readonly OrderSnapshot[]> => {
    const rfbsIds = new Set(postings.filter(isRfbs).map((posting) => posting.posting_number));
    const mayHaveOne = (order: OrderSnapshot): boolean =>
      order.status === "active" && rfbsIds.has(order.orderId);
    if (!orders.some(mayHaveOne) || nowMs < askAgainAtMs) return orders;
    try {
      const asked = new Set(
        (await cancellationRequests(api)).filter(isUnanswered).map((each) => each.posting_number),
      );
      return orders.map((order) =>
        mayHaveOne(order)
          ? { ...order, handling: { ...order.handling, cancellationRequested: asked.has(order.orderId) } }
          : order,
      );
    } catch (error) {
      if (!(error instanceof VendorError)) throw error;
      if (hasKind(error, "account", "refused")) askAgainAtMs = nowMs + HOUR_MS / api.connection.speed;
      return orders;
    }
  };
}
