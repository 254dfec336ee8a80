import type { AnswerTerms, CancelReason, CancelTerms } from "@shelfsync/domain";
import {
  type Attempt,
  jsonInteger,
  listOf,
  refusedError,
  type RequestStep,
  unknownError,
  wireId,
  type WriteStep,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { type CancellationRequest, cancellationRequests, isUnanswered } from "../cancellation-requests";
import { isRfbs } from "../handling";
import { OUT_OF_STOCK_REASON } from "../states";
import {
  BEING_PACKED,
  DONE,
  doneWith,
  isBeingPacked,
  readAfresh,
  refused,
  SPLIT,
  unansweredRequest,
  waiting,
  write,
} from "./steps";

const OTHER = "402";

/**
 * Ozon's reasons, the best first, and the words for its "other". Its reason for no delivery is only for goods that have
 * left. Lack of stock has no second choice, as the feed would put the units back on sale.
 */
const REASONS: Record<CancelReason, { ids: readonly string[]; words: string }> = {
  "out-of-stock": { ids: [OUT_OF_STOCK_REASON], words: "Товар закончился" },
  damaged: { ids: ["400", OTHER], words: "Товар повреждён" },
  "buyer-asked": { ids: [OTHER], words: "По просьбе покупателя" },
  "cannot-deliver": { ids: [OTHER], words: "Невозможно доставить заказ" },
  "wrong-price": { ids: [OTHER], words: "Неверная цена" },
  other: { ids: [OTHER], words: "Продавец не может выполнить заказ" },
};

const reasonsSchema = z.object({
  result: listOf(z.object({ posting_number: z.string(), reasons: listOf(z.object({ id: wireId })) })),
});
const cancelledSchema = z.object({ result: z.boolean() });

const ALREADY_CANCELLED = "It was cancelled on Ozon already";

function answer(
  api: Api,
  { cancellation_id: id }: CancellationRequest,
  accept: boolean,
  comment?: string,
): WriteStep {
  const verb = accept ? "approve" : "reject";
  // Ozon wants a reason for a refusal.
  const words = comment?.trim() || (accept ? undefined : "Заказ уже в работе");
  const body = { cancellation_id: jsonInteger(id), comment: words };
  return write(api, `${verb}/${id}`, `/v2/conditional-cancellation/${verb}`, body);
}

export async function cancel(api: Api, terms: CancelTerms, { sent }: Attempt): Promise<RequestStep> {
  const { orderId, reason, comment } = terms;
  const posting = await readAfresh(api, orderId);
  if (posting.stage === "cancelled") {
    const isBySeller = posting.cancellation?.cancellation_type?.toLowerCase() === "seller";
    const isOurs = sent.some((name) => name !== "cancel" || isBySeller);
    return isOurs ? DONE : doneWith("already-cancelled", ALREADY_CANCELLED);
  }
  if (posting.stage === "split") return SPLIT;
  if (posting.stage !== "open")
    return refused("already-shipped", "It has left, so it cannot be cancelled from here");
  if (isBeingPacked(posting)) return BEING_PACKED;

  // A cancellation that is the buyer's own does not count against the seller.
  const request =
    reason === "buyer-asked" && !sent.includes("cancel") && (await unansweredRequest(api, posting));
  if (request) return answer(api, request, true, comment);
  if (sent.some((name) => name !== "cancel") && !(await isStillWanted(api, orderId))) return CANCELLING;

  const asked = { related_posting_numbers: [orderId] };
  const { result } = await api.post("/v1/posting/fbs/cancel-reason", asked, reasonsSchema);
  const allowed = result.items
    .find((each) => each.posting_number === orderId)
    ?.reasons.items.map(({ id }) => id);
  if (!allowed) throw unknownError("unreadable-reply", "Ozon gave no reasons for cancelling this posting");
  const { ids, words } = REASONS[reason];
  const id = ids.find((each) => allowed.includes(each));
  if (id === undefined) {
    const others = Object.entries(REASONS).filter(([, other]) =>
      other.ids.some((each) => allowed.includes(each)),
    );
    const advice =
      others.length > 0 ? `Give one of: ${others.map(([name]) => name).join(", ")}.` : "Check the portal.";
    return refused(
      "reason-not-allowed",
      `Ozon does not allow the reason ${reason} for this posting. ${advice}`,
    );
  }
  const body = {
    posting_number: orderId,
    cancel_reason_id: Number(id),
    cancel_reason_message: comment?.trim() || words,
  };
  return {
    status: "write",
    name: "cancel",
    async send(send) {
      const reply = await api.post("/v2/posting/fbs/cancel", body, cancelledSchema, send);
      if (!reply.result) throw refusedError("not-cancelled", "Ozon refused to cancel it, and gave no reason");
    },
  };
}

const CANCELLING = waiting(
  "cancelling",
  "The buyer's request is approved, and Ozon is cancelling the posting",
);

const isApproved = ({ state }: CancellationRequest): boolean => state.state === "APPROVED";

const isStillWanted = async (api: Api, orderId: string): Promise<boolean> =>
  !(await cancellationRequests(api, orderId)).some(isApproved);

export async function answerCancellation(
  api: Api,
  terms: AnswerTerms,
  { sent }: Attempt,
): Promise<RequestStep> {
  const { orderId, accept, comment } = terms;
  const posting = await readAfresh(api, orderId);
  if (posting.stage === "cancelled") {
    if (!accept) return refused("already-cancelled", ALREADY_CANCELLED);
    return sent.length > 0 ? DONE : doneWith("already-cancelled", ALREADY_CANCELLED);
  }
  const requests = isRfbs(posting) ? await cancellationRequests(api, orderId) : [];
  // A later request by the buyer is not the one that the seller answered.
  const isRejected = ({ cancellation_id: id, state }: CancellationRequest): boolean =>
    state.state === "REJECTED" && sent.includes(`reject/${id}`);
  if (requests.some(isRejected)) return DONE;
  const open = requests.find(isUnanswered);
  if (open) return answer(api, open, accept, comment);
  if (requests.some(isApproved))
    return accept ? CANCELLING : refused("already-cancelled", "The buyer's request was approved already");
  return !accept && requests.length > 0
    ? doneWith("already-answered", "The buyer's request was refused already")
    : refused(
        "no-cancellation-request",
        "Ozon shows no request to cancel this posting that waits for an answer",
      );
}
