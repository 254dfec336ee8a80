// Marking codes. Wildberries takes them only in `confirm`, and checks them in its own time.
import {
  clip,
  jsonInteger,
  lenient,
  listOf,
  type RequestStep,
  unknownError,
  unlessMissing,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { PLAIN_BASE_DBS_MARKING } from "../limits";
import { DBS_PATH } from "../task-queries";
import { dbsWrite, plainWrite, refused } from "./steps";

const CHECK_DELAY_MS = 10_000;
const PASSES = /^(filled|optional|deadlineExceeded|sgtinIntroduced|\w+MaySell|\w+SoldB2B)$/;

const detailSchema = z.object({
  key: z.string().transform(clip),
  value: lenient(z.string()),
  decision: lenient(z.string()),
});
const metaSchema = z.object({
  orders: listOf(
    z.object({
      id: lenient(wireId),
      orderId: lenient(wireId),
      isError: lenient(z.boolean()),
      metaDetails: z.array(detailSchema).nullish(),
    }),
  ),
});

export type Marking = z.infer<typeof detailSchema>;

export const CODE_NEEDED = refused("marking-codes-needed", "Give the unit's marking code (Chestny Znak)");

/** The identifiers that the task can have. */
export async function markingsOf(api: Api, id: string): Promise<Marking[]> {
  const ids = [jsonInteger(id)];
  const reading =
    api.scheme === "dbs"
      ? api.post(`${DBS_PATH}/meta/details`, { ordersIds: ids }, metaSchema)
      : api.post("/api/marketplace/v3/orders/meta", { orders: ids }, metaSchema);
  // Wildberries' own sandbox lacks the DBS method.
  const reply = await (api.token.isTest ? reading.catch(unlessMissing) : reading);
  if (!reply) return [];
  const row = reply.orders.items.find((each) => (each.id ?? each.orderId) === id);
  if (!row || row.isError)
    throw unknownError("no-marking", `Wildberries did not say how the task ${id} is marked`);
  return row.metaDetails ?? [];
}

function markWrite(api: Api, id: string, code: string): RequestStep {
  const sgtins = [code];
  if (api.scheme === "fbs")
    return plainWrite(api, "mark", {
      method: "PUT",
      path: `/api/v3/orders/${id}/meta/sgtin`,
      body: { sgtins },
    });
  const limit = api.token.isPlainBase ? PLAIN_BASE_DBS_MARKING : undefined;
  return dbsWrite(
    api,
    "mark",
    id,
    `${DBS_PATH}/meta/sgtin`,
    { orders: [{ orderId: jsonInteger(id), sgtins }] },
    limit,
  );
}

/** Undefined once the marking lets the task go. */
export function markingStep(
  api: Api,
  id: string,
  markings: readonly Marking[],
  code: string | undefined,
): RequestStep | undefined {
  if (code !== undefined && markings.some(({ key, value }) => key === "sgtin" && value !== code))
    return markWrite(api, id, code);
  const obstacle = markings.find(({ decision }) => decision && !PASSES.test(decision));
  if (!obstacle) return undefined;
  const { key, value, decision = "" } = obstacle;
  if (decision === "required" && !value) {
    if (key === "sgtin") return CODE_NEEDED;
    return refused(
      "marking-codes-needed",
      `Wildberries needs the unit's ${key}. Add it in the portal, and ship again`,
    );
  }
  if (decision === "pending" || decision === "required") {
    const message = `Wildberries is checking the unit's ${key}`;
    return { status: "waiting", code: "marking-check", message, retryInMs: CHECK_DELAY_MS };
  }
  return refused(
    "marking-code-refused",
    `The unit's ${key} failed Wildberries' check (${clip(decision)}). Ship again with a sound one`,
  );
}
