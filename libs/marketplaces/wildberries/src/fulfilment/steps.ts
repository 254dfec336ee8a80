// What the actions share: the reading of a task, and the two shapes of a write.
import {
  clip,
  isNumericId,
  jsonInteger,
  lenient,
  type Limit,
  listOf,
  refusedError,
  type RequestStep,
  unknownError,
  wireId,
  type WriteStep,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, type Call, failure, parseAnswer } from "../api";
import { DBS_STATUS } from "../limits";
import { DBS_PATH, statusesOf } from "../task-queries";
import { labelOf, ruleFor, type TaskStatus } from "../task-states";

export const refused = (code: string, message: string): RequestStep => ({ status: "refused", code, message });

export interface Reading extends TaskStatus {
  readonly state: "open" | "left" | "cancelled";
}

export async function readTask(api: Api, id: string): Promise<Reading> {
  if (!isNumericId(id)) throw refusedError("invalid-order-id", "A Wildberries task's id is a whole number");
  const status = (await statusesOf(api, [{ id }])).get(id);
  // The order came from the feed, so it exists.
  if (!status) throw unknownError("no-status", `Wildberries gave no status for the task ${id}`);
  const rule = ruleFor(status);
  if (!rule)
    throw refusedError(
      "unknown-state",
      `Shelfsync does not know the state ${labelOf(status)}, so use the portal`,
    );
  if (rule === "open") return { ...status, state: "open" };
  return { ...status, state: rule === "left" || rule === "delivered" ? "left" : "cancelled" };
}

/** A write that succeeds with one status, and says no more that we need. */
export const plainWrite = (api: Api, name: string, call: Call, success = 204): WriteStep => ({
  status: "write",
  name,
  async send(send) {
    const reply = await api.exchange(call, send);
    if (reply.status === success) return;
    throw reply.status < 300
      ? unknownError("unreadable-reply", `Wildberries ${call.path}: HTTP ${reply.status}`)
      : failure(call.path, reply);
  },
});

export const itemErrorSchema = z.object({ code: lenient(z.int()), detail: lenient(z.string()) });

/** For an error inside a 200. */
export function itemFailure(
  what: string,
  { code = 0, detail }: Partial<z.infer<typeof itemErrorSchema>> = {},
): Error {
  const cause = clip(detail ?? String(code));
  return (code >= 500 ? unknownError : refusedError)(cause, `Wildberries did not ${what}: ${cause}`);
}

const resultsSchema = z.object({
  results: listOf(
    z.object({ orderId: wireId, isError: z.boolean(), errors: lenient(z.array(itemErrorSchema)) }),
  ),
});

/** DBS gives a verdict for each task, inside a 200. */
export const dbsWrite = (
  api: Api,
  name: string,
  id: string,
  path: string,
  body: object,
  ownLimit?: Limit,
): WriteStep => ({
  status: "write",
  name,
  async send(send) {
    const reply = await api.exchange({ method: "POST", path, body, ownLimit }, send);
    const result = parseAnswer(path, resultsSchema, reply).results.items.find(
      ({ orderId }) => orderId === id,
    );
    if (!result) throw unknownError("no-verdict", `Wildberries ${path} said nothing of the task`);
    if (result.isError) throw itemFailure(`${name} the task`, result.errors?.[0]);
  },
});

export const dbsStatusWrite = (api: Api, name: "confirm" | "deliver" | "cancel", id: string): WriteStep =>
  dbsWrite(api, name, id, `${DBS_PATH}/status/${name}`, { ordersIds: [jsonInteger(id)] }, DBS_STATUS);
