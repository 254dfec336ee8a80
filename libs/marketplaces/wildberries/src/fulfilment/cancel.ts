import type { CancelTerms } from "@shelfsync/domain";
import type { Attempt, RequestStep } from "@shelfsync/ports";

import type { Api } from "../api";
import { FBS_CANCEL } from "../limits";
import { labelOf } from "../task-states";
import { dbsStatusWrite, plainWrite, readTask, refused } from "./steps";

/** Wildberries takes neither a reason nor a comment. */
export async function cancel(
  api: Api,
  { orderId, comment }: CancelTerms,
  { sent }: Attempt,
): Promise<RequestStep> {
  const task = await readTask(api, orderId);
  if (task.state === "cancelled") {
    if (task.supplierStatus !== "cancel" || sent.length === 0)
      return {
        status: "done",
        code: "already-cancelled",
        message: `It was cancelled already (${labelOf(task)})`,
      };
    if (!comment) return { status: "done" };
    return {
      status: "done",
      code: "comment-ignored",
      message: "Wildberries takes no comment with a cancellation",
    };
  }
  if (task.state === "left" || task.isCancellable === false)
    return refused("already-shipped", `It is too late to cancel it (${labelOf(task)})`);
  if (task.isDbs) return dbsStatusWrite(api, "cancel", orderId);
  return plainWrite(api, "cancel", {
    method: "PATCH",
    path: `/api/v3/orders/${orderId}/cancel`,
    ownLimit: FBS_CANCEL,
  });
}
