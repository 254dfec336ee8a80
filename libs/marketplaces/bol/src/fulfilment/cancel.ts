// bol cancels one item at a time, with all of its open units.
import type { AnswerTerms, CancelReason, CancelTerms } from "@shelfsync/domain";
import type { Attempt, RequestStep } from "@shelfsync/ports";

import type { Api } from "../api";
import { LIMITS } from "../limits";
import { awaitsAnswer, type Item, openUnits } from "../order";
import {
  DONE,
  doneWith,
  memoOf,
  readItems,
  refused,
  shippedUnits,
  tally,
  writeUnlessUnderWay,
} from "./steps";

const REASON_CODES: Record<CancelReason, string> = {
  "out-of-stock": "OUT_OF_STOCK",
  damaged: "BAD_CONDITION",
  "buyer-asked": "REQUESTED_BY_CUSTOMER",
  "cannot-deliver": "NOT_AVAIL_IN_TIME",
  "wrong-price": "INCORRECT_PRICE",
  other: "OTHER",
};

export const HOW_TO_SHIP_ANYWAY =
  "Accept the request, and then ship any other lines. If the parcel has left already, confirm its shipment " +
  "among the open orders of your bol seller account, and the buyer can return it.";

const writeName = (item: Item): string => `cancel/${item.orderItemId}`;

async function cancelItems(
  api: Api,
  items: readonly Item[],
  reason: CancelReason,
  attempt: Attempt,
): Promise<RequestStep> {
  const shipped = shippedUnits(items);
  const shippedBefore = memoOf(attempt).shippedUnits;
  const item = items.find((each) => openUnits(each) > 0);
  if (!item) {
    if (shipped > (shippedBefore ?? 0))
      return refused("already-shipped", `What has shipped cannot be cancelled: bol shows ${tally(items)}.`);
    return attempt.sent.length > 0 ? DONE : doneWith("already-cancelled", "It was cancelled already.");
  }
  // Confirming a buyer's request does not count against the seller, as any other reason would.
  const reasonCode = REASON_CODES[awaitsAnswer(item) ? "buyer-asked" : reason];
  const body = { orderItems: [{ orderItemId: item.orderItemId, reasonCode }] };
  return writeUnlessUnderWay(
    api,
    {
      name: writeName(item),
      eventType: "CANCEL_ORDER",
      entityIds: [item.orderItemId],
      request: { method: "PUT", path: "/retailer/orders/cancellation", body, limit: LIMITS.cancel },
      memo: { shippedUnits: shippedBefore ?? shipped },
    },
    attempt,
  );
}

export async function cancel(
  api: Api,
  { orderId, reason }: CancelTerms,
  attempt: Attempt,
): Promise<RequestStep> {
  return cancelItems(api, await readItems(api, orderId), reason, attempt);
}

export async function answerCancellation(
  api: Api,
  { orderId, accept }: AnswerTerms,
  attempt: Attempt,
): Promise<RequestStep> {
  const items = await readItems(api, orderId);
  const flagged = items.filter(
    (item) => item.cancellationRequest === true || attempt.sent.includes(writeName(item)),
  );
  const isOver = items.every((item) => openUnits(item) === 0);
  if (flagged.length === 0 && !isOver)
    return refused("no-cancellation-request", "The buyer has not asked to cancel any of this order.");
  const asked = flagged.length > 0 ? flagged : items;
  if (accept) return cancelItems(api, asked, "buyer-asked", attempt);

  if (asked.some(awaitsAnswer))
    return refused("cannot-refuse", `bol has no way to refuse a request to cancel. ${HOW_TO_SHIP_ANYWAY}`);
  return asked.every((item) => item.quantityShipped === item.quantity)
    ? doneWith("already-shipped", "It has shipped, so the request needs no answer.")
    : refused("already-cancelled", `The request has been met: bol shows ${tally(asked)}.`);
}
