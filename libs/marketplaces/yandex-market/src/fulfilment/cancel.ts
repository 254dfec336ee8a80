import type { AnswerTerms, CancelTerms } from "@shelfsync/domain";
import type { NextStep, RequestStep } from "@shelfsync/ports";

import type { Api } from "../api";
import { LIMITS } from "../limits";
import { anyUnitLeft, fateOf } from "../order";
import { done, onOrder, orderPath, refused, statusStep, writeStep } from "./steps";

const CANCELLED = "The order was cancelled already";

const doneWithout = (comment: string | undefined): RequestStep =>
  comment ? done("comment-ignored", "Yandex Market takes no comment") : { status: "done" };

/** A seller has one reason to give, SHOP_FAILED, whatever ours is. */
export const cancel = (api: Api): NextStep<CancelTerms> =>
  onOrder(api, (order, { comment }, { sent }) => {
    if (order.status === "CANCELLED") {
      const isOurs = sent.includes("cancel") && order.substatus === "SHOP_FAILED";
      return isOurs ? doneWithout(comment) : done("already-cancelled", CANCELLED);
    }
    if (fateOf(order) !== "open" || anyUnitLeft(order))
      return refused("already-shipped", "The order has been shipped, so it is too late to cancel it");
    return statusStep(api, order, "cancel");
  });

export const answerCancellation = (api: Api): NextStep<AnswerTerms> =>
  onOrder(api, (order, { accept, comment }, { sent }) => {
    const wasSent = sent.includes("answer");
    if (order.status === "CANCELLED") {
      if (!accept) return refused("already-cancelled", CANCELLED);
      return wasSent ? doneWithout(comment) : done("already-cancelled", CANCELLED);
    }
    // An acceptance may clear the request before the order shows as cancelled.
    if (!order.cancelRequested && !(accept && wasSent)) {
      if (wasSent) return doneWithout(comment);
      return (accept ? refused : done)("no-cancellation-request", "No request to cancel awaits an answer");
    }
    const reason = fateOf(order) === "delivered" ? "ORDER_DELIVERED" : "ORDER_IN_DELIVERY";
    return writeStep(api, "answer", {
      method: "PUT",
      path: `${orderPath(order)}/cancellation/accept`,
      body: accept ? { accepted: true } : { accepted: false, reason },
      limit: LIMITS.cancellationAnswers,
    });
  });
