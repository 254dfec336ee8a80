// Cancelling takes minutes, and what a second feed does is undocumented. So none leaves while one may be at work.
import type { AnswerTerms, CancelReason, CancelTerms } from "@shelfsync/domain";
import { type Attempt, MINUTE_MS, type RequestStep } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { feedStatus, hasEnded } from "../feeds";
import { GRACE_MS } from "../limits";
import { isAskedToCancel, isPending } from "../order-handling";
import { mayHaveShipped } from "../order-units";
import { errorInReport, isAnyFeedAtWork, sendCancellation } from "./acknowledgement";
import { asUnread, readStanding, refused, type Standing } from "./standing";

const LOOK_MS = MINUTE_MS / 2;
/** Between our clock and Amazon's. */
const SKEW_MS = 2 * MINUTE_MS;

const REASONS: Readonly<Record<CancelReason, string>> = {
  "out-of-stock": "NoInventory",
  // NoInventory would take the other units off sale too.
  damaged: "GeneralAdjustment",
  "buyer-asked": "BuyerCanceled",
  "cannot-deliver": "ShippingAddressUndeliverable",
  "wrong-price": "PricingError",
  other: "GeneralAdjustment",
};

/** Of the last feed. Without a `feedId`, its reply was lost. */
const memoSchema = z.object({
  sentAtMs: z.number(),
  feedId: z.string().optional(),
  /** When its reply was found to be lost. */
  lostAtMs: z.number().optional(),
  /** When it was found to have ended with no error. */
  endedAtMs: z.number().optional(),
});
type Memo = z.infer<typeof memoSchema>;

const waitFor = (memo: Memo, retryInMs = LOOK_MS): RequestStep => ({
  status: "waiting",
  code: "feed-in-progress",
  message: "Amazon takes some minutes to cancel. Do not send the order",
  retryInMs,
  memo,
});

/** A wait or a refusal. Undefined if that feed will change nothing any more. */
async function followFeed(api: Api, memo: Memo, nowMs: number): Promise<RequestStep | undefined> {
  const scaled = (vendorMs: number): number => vendorMs / api.connection.speed;
  const quietSinceMs = nowMs - scaled(GRACE_MS);
  if (memo.feedId === undefined) {
    // A list does not say which order a feed is for, so any from that time may be ours.
    const { sentAtMs, lostAtMs = nowMs } = memo;
    const untilMs = Math.min(nowMs, lostAtMs + scaled(GRACE_MS)) + scaled(SKEW_MS);
    const isAtWork = await isAnyFeedAtWork(api, {
      fromMs: sentAtMs - scaled(SKEW_MS),
      untilMs,
      quietSinceMs,
    });
    return isAtWork ? waitFor({ sentAtMs, lostAtMs }, 2 * MINUTE_MS) : undefined;
  }
  if (memo.endedAtMs !== undefined) return memo.endedAtMs > quietSinceMs ? waitFor(memo) : undefined;

  const { processingStatus, resultFeedDocumentId } = await feedStatus(api, memo.feedId);
  if (!hasEnded(processingStatus)) return waitFor(memo);
  if (processingStatus === "CANCELLED")
    return refused("feed-cancelled", "The feed was withdrawn before it ran. Cancel the order again");
  const error =
    resultFeedDocumentId === undefined ? undefined : await errorInReport(api, resultFeedDocumentId);
  return error ? refused(error.code, error.message) : waitFor({ ...memo, endedAtMs: nowMs });
}

/** `objection` may stop a feed from leaving, but has no say over one that has left. */
async function cancelOrder(
  api: Api,
  { orderId, reason, comment }: CancelTerms,
  attempt: Attempt,
  objection?: (standing: Standing) => RequestStep | undefined,
): Promise<RequestStep> {
  const nowMs = attempt.now.getTime();
  const memo = memoSchema.safeParse(attempt.memo).data;
  let standing = await readStanding(api, orderId);
  let outcome: RequestStep | undefined;
  if (memo && standing.end !== "cancelled") {
    outcome = await followFeed(api, memo, nowMs).catch(asUnread);
    if (outcome?.status === "waiting") return outcome;
    // The feed may have ended since the first reading.
    standing = await readStanding(api, orderId);
  }

  if (standing.end === "cancelled") {
    if (!memo) return { status: "done", code: "already-cancelled", message: "It was cancelled already" };
    if (!comment) return { status: "done" };
    return { status: "done", code: "comment-ignored", message: "Amazon takes no comment on a cancellation" };
  }
  if (standing.end) return refused("already-shipped", "It has been shipped. Refund it in Seller Central");
  if (standing.items.some(({ shipped }) => shipped > 0) || mayHaveShipped(standing.order)) {
    const message =
      "A part has been shipped, and Amazon would cancel that too. Refund the rest in Seller Central";
    return refused("partly-shipped", message);
  }
  const obstacle = outcome ?? objection?.(standing);
  if (obstacle) return obstacle;
  if (isPending(standing.order)) {
    const message = "It is cancelled once Amazon has released the order";
    return { status: "waiting", code: "on-hold", message, retryInMs: 5 * MINUTE_MS };
  }
  return {
    status: "write",
    name: "cancel",
    memo: { sentAtMs: nowMs },
    send: async (send) => ({
      memo: { sentAtMs: nowMs, feedId: await sendCancellation(api, standing, REASONS[reason], send) },
    }),
  };
}

export const cancel = (api: Api, terms: CancelTerms, attempt: Attempt): Promise<RequestStep> =>
  cancelOrder(api, terms, attempt);

const NOT_ASKED = refused("no-cancellation-request", "Amazon shows no request of the buyer's to cancel");

export async function answerCancellation(
  api: Api,
  terms: AnswerTerms,
  attempt: Attempt,
): Promise<RequestStep> {
  if (terms.accept)
    return cancelOrder(api, { ...terms, reason: "buyer-asked" }, attempt, ({ openItems }) => {
      const asked = openItems.filter(({ wire }) => isAskedToCancel(wire));
      if (asked.length === 0) return NOT_ASKED;
      if (asked.length === openItems.length) return undefined;
      const message =
        "The buyer asked to cancel only some items, and Amazon would cancel all. Do it in Seller Central";
      return refused("partial-cancellation", message);
    });

  const { end, openItems } = await readStanding(api, terms.orderId);
  if (end === "cancelled") return refused("already-cancelled", "The order is cancelled. Do not send it");
  if (end)
    return { status: "done", code: "already-shipped", message: "It was shipped, so the request has lapsed" };
  if (!openItems.some(({ wire }) => isAskedToCancel(wire))) return NOT_ASKED;
  return refused(
    "no-such-call",
    "Amazon has no call to refuse, so the request stands. To keep the order, confirm its shipment in Seller Central, and tell the buyer there",
  );
}
