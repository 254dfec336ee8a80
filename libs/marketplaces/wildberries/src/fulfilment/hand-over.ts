// Closes the open supplies that have tasks, whoever made them.
import type { HandOverTerms } from "@shelfsync/domain";
import {
  type Attempt,
  DAY_MS,
  isNumericId,
  isRefusal,
  refusedError,
  type RequestStep,
  type WriteStep,
} from "@shelfsync/ports";
import { maxBy } from "es-toolkit";
import { z } from "zod";

import type { Api } from "../api";
import { MAX_ITEMS } from "../limits";
import { FIRST_PAGE, taskPage } from "../task-queries";
import { pointNeeded, setPoint } from "./shipping-point";
import { plainWrite, refused } from "./steps";
import { allSupplies, hasTasks, type Supply, supplyOf, supplyPath, warehouseInName } from "./supplies";

/** Fixed by the first reading, so that a supply that is opened meanwhile waits for the next hand-over. */
const planSchema = z.array(
  z.object({ id: z.string(), pointId: z.string().optional(), isClosed: z.boolean() }),
);
type Plan = z.infer<typeof planSchema>;

/** Only its tasks say where a seller's own supply is from. Those of the last four weeks are searched. */
async function fromWarehouse(
  api: Api,
  supplies: Supply[],
  location: string,
  nowMs: number,
): Promise<Supply[]> {
  const warehouses = new Map(supplies.map((supply) => [supply.id, warehouseInName(supply)]));
  const period = { fromMs: nowMs - 28 * DAY_MS, toMs: nowMs + DAY_MS, limit: MAX_ITEMS };
  let next: string | undefined = FIRST_PAGE;
  while (next !== undefined && [...warehouses.values()].includes(undefined)) {
    const page = await taskPage(api, { ...period, next });
    for (const { supplyId = "", warehouseId } of page.tasks.items)
      if (warehouses.has(supplyId)) warehouses.set(supplyId, warehouseId);
    next = page.next;
  }
  return supplies.filter(({ id }) => warehouses.get(id) === location);
}

/** Where the last such supply went. */
function usualPointId(
  all: readonly Supply[],
  { destinationOfficeId, cargoType }: Supply,
): string | undefined {
  const alike = all.filter(
    (each) =>
      each.done &&
      each.shippingPointId &&
      each.destinationOfficeId === destinationOfficeId &&
      each.cargoType === cargoType,
  );
  return maxBy(alike, ({ closedAt }) => Number(closedAt ?? 0))?.shippingPointId;
}

async function makePlan(api: Api, { location, dropOffPoint }: HandOverTerms, nowMs: number): Promise<Plan> {
  const all = await allSupplies(api);
  const due: Supply[] = [];
  for (const supply of all) {
    // One that is closed and still to be scanned needs its papers too, as after a hand-over that was refused halfway.
    const isOnItsWay = !supply.scanDt && Number(supply.closedAt) > nowMs - DAY_MS;
    if (supply.done ? isOnItsWay : await hasTasks(api, supply)) due.push(supply);
  }
  const chosen = location === undefined ? due : await fromWarehouse(api, due, location, nowMs);
  return chosen.map((supply) => ({
    id: supply.id,
    isClosed: supply.done,
    pointId: dropOffPoint ?? (supply.shippingPointId ? undefined : usualPointId(all, supply)),
  }));
}

function close(api: Api, supply: Supply, now: Date): WriteStep {
  const write = plainWrite(api, `close/${supply.id}`, {
    method: "PATCH",
    path: `${supplyPath(supply.id)}/deliver`,
  });
  async function explain(error: unknown): Promise<never> {
    if (!isRefusal(error, 409)) throw error;
    // Nothing but this refusal says that the seller is one who must name a point.
    if (error.code === "SupplyShippingRequired")
      throw await pointNeeded(api, supply, now, "Wildberries must know where the goods are taken");
    if (error.code !== "MetaValidationFail") throw error;
    const message = `An order in ${supply.id} has no marking code that has passed Wildberries' check. Ship it with one, and hand over again`;
    throw refusedError("marking-codes-needed", message);
  }
  return { ...write, send: (send) => write.send(send).catch(explain) };
}

export async function handOver(
  api: Api,
  terms: HandOverTerms,
  { memo, sent, now }: Attempt,
): Promise<RequestStep> {
  if (terms.dropOffPoint !== undefined && !isNumericId(terms.dropOffPoint))
    return refused(
      "invalid-drop-off-point",
      "A Wildberries drop-off point is a whole number. Leave it out to be told the choices",
    );
  const plan = memo === null ? await makePlan(api, terms, Number(now)) : planSchema.parse(memo);
  for (const entry of plan.filter(({ isClosed }) => !isClosed)) {
    const { id, pointId } = entry;
    const supply = await supplyOf(api, id);
    if (supply?.done) entry.isClosed = true;
    else if (supply && (await hasTasks(api, supply))) {
      const needsPoint = pointId !== undefined && supply.shippingPointId !== pointId;
      return { ...(needsPoint ? setPoint(api, supply, pointId, now) : close(api, supply, now)), memo: plan };
    }
  }
  const handOverIds = plan.filter(({ isClosed }) => isClosed).map(({ id }) => id);
  if (handOverIds.length === 0) return refused("nothing-to-hand-over", "No supply has packed orders");
  if (sent.length === 0)
    return {
      status: "done",
      handOverIds,
      code: "already-handed-over",
      message: "The supplies were closed already",
    };
  const reused = plan.filter(({ id }) => terms.dropOffPoint === undefined && sent.includes(`point/${id}`));
  if (reused.length === 0) return { status: "done", handOverIds };
  const points = reused.map(({ id, pointId }) => `${id} to ${pointId}`).join(", ");
  return {
    status: "done",
    handOverIds,
    code: "usual-drop-off-point",
    message: `As last time, take ${points}`,
  };
}
