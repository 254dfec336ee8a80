// Puts a new FBS task into an open supply of ours. A task that is in any supply is not new, so none is ever moved.
import { type Attempt, DAY_MS, jsonInteger, type RequestStep, unknownError } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import type { Task } from "../task";
import { findTasks, newTasks, SURE_HISTORY_MS } from "../task-queries";
import { plainWrite } from "./steps";
import { allSupplies, supplyNameFor, supplyOf, supplyPath } from "./supplies";

export const NEW_SUPPLY = "new-supply";

const memoSchema = z.object({ name: z.string(), supplyId: z.string().optional() }).nullable();

/** By its date first, as the list of new tasks has no pages and can be long. */
async function findTask(api: Api, id: string, { stored, now }: Attempt): Promise<Task> {
  const placedMs = Number(stored?.placedAt ?? 0);
  const dated =
    placedMs > Number(now) - SURE_HISTORY_MS ? await findTasks(api, new Map([[id, placedMs]])) : undefined;
  const task = dated?.items[0] ?? (await newTasks(api)).items.find((each) => each.id === id);
  if (!task) throw unknownError("not-listed", `Wildberries does not list the task ${id}`);
  return task;
}

/** It keeps to the supply that was chosen before, as a write that lands late would move the task back there. */
async function openSupplyId(
  api: Api,
  name: string,
  chosenId: string | undefined,
): Promise<string | undefined> {
  const { cache } = api.connection;
  const key = `supply/${name}`;
  const knownId = chosenId ?? z.string().safeParse(await cache.get(key)).data;
  if (knownId !== undefined && (await supplyOf(api, knownId))?.done === false) return knownId;
  // Requests that ran side by side may have made several. All take the first, and the others serve on later days.
  const id = (await allSupplies(api)).find((supply) => !supply.done && supply.name === name)?.id;
  await cache.set(key, id ?? "", id === undefined ? 0 : DAY_MS);
  return id;
}

export async function pack(api: Api, id: string, attempt: Attempt): Promise<RequestStep> {
  const memo = memoSchema.parse(attempt.memo);
  const name = memo?.name ?? supplyNameFor(await findTask(api, id, attempt));
  const supplyId = await openSupplyId(api, name, memo?.supplyId);
  if (supplyId === undefined) {
    const call = { method: "POST", path: "/api/v3/supplies", body: { name } } as const;
    return { ...plainWrite(api, NEW_SUPPLY, call, 201), memo: { name } };
  }
  const path = `${supplyPath(supplyId, "/api/marketplace/v3")}/orders`;
  // Named after the supply, so that a refusal by one that has just been closed does not end the request.
  const write = plainWrite(api, `pack/${supplyId}`, {
    method: "PATCH",
    path,
    body: { orders: [jsonInteger(id)] },
  });
  return { ...write, memo: { name, supplyId } };
}
