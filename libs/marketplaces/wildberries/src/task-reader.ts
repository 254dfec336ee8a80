// Turns tasks into orders. The lists carry no status, and a status does not always say whether the unit left.
import type { OrderSnapshot } from "@shelfsync/domain";
import { hasKind, ignore, type List, type Orders, type UnclearItem, unknownState } from "@shelfsync/ports";
import { partition } from "es-toolkit";

import { type Api, forDbs } from "./api";
import { isDbsOrder } from "./handling";
import { withBarcodes } from "./stickers";
import { hasLeft, retryOf, retrySchema, type Task, toSnapshot, unclearTask, withFate } from "./task";
import { findTasks, isSupplyScanned, statusesOf, SURE_HISTORY_MS } from "./task-queries";
import { labelOf, ruleFor, type TaskStatus } from "./task-states";

export interface Observation {
  readonly order: OrderSnapshot;
  readonly status: TaskStatus;
}

/** Undefined where Wildberries does not tell. */
type Scan = boolean | undefined;

/** A method that is down delays only the cancellations that need it. */
const noAnswer = ignore((error) => hasKind(error, "unknown", "refused"));

const needsScan = ({ order, status }: Observation): boolean =>
  ruleFor(status) === "by-scan" && !hasLeft(order);

/** By task id. A free acceptance may show no `scanPrice`, so the supply is asked too. */
async function scansOf(api: Api, tasks: readonly Task[]): Promise<Map<string, Scan>> {
  const bySupply = new Map<string, Scan>();
  const scans = new Map<string, Scan>();
  for (const { id, scanPrice, supplyId } of tasks) {
    if (scanPrice || !supplyId) {
      scans.set(id, Boolean(scanPrice));
      continue;
    }
    if (!bySupply.has(supplyId)) bySupply.set(supplyId, await isSupplyScanned(api, supplyId).catch(noAnswer));
    scans.set(id, bySupply.get(supplyId));
  }
  return scans;
}

function conclude(
  observations: readonly Observation[],
  scans: ReadonlyMap<string, Scan>,
): Required<Omit<Orders, "settledIds">> {
  const unclear: UnclearItem[] = [];
  const orders = observations.map(({ order, status }) => {
    const { orderId: id, placedAt } = order;
    const rule = ruleFor(status);
    if (rule === undefined) unclear.push(unknownState(id, labelOf(status), retryOf(placedAt)));
    if (rule !== "by-scan") return withFate(order, status, rule ?? "open");

    const scanned = hasLeft(order) || scans.get(id);
    if (scanned !== undefined) return withFate(order, status, scanned ? "gone" : "freed");
    const message = `It is cancelled (${labelOf(status)}), and stays reserved until Wildberries says whether it was scanned`;
    unclear.push({ id, code: "scan-unknown", message, offerIds: [], retry: retryOf(placedAt) });
    // With its former status, so that the next check sees a change and asks again.
    return order;
  });
  return { orders, unclear };
}

/**
 * Tasks from a list. One whose status does not come is open. Any may have been freed long ago, and a supply that went
 * since then says nothing of it, so a supply's scan alone leaves doubt. With `repeats`, only closed supplies are asked.
 */
export async function readListed(api: Api, list: List<Task>, now: Date, repeats = false): Promise<Orders> {
  const tasks = [...new Map(list.items.map((task) => [task.id, task])).values()];
  const odd = list.unreadable.map(unclearTask);
  const statuses = await statusesOf(api, [...tasks, ...odd]);
  const ruleOf = ({ id }: { id: string }): ReturnType<typeof ruleFor> => {
    const status = statuses.get(id);
    return status && ruleFor(status);
  };

  const dependsOnSupply = (task: Task): boolean =>
    ruleOf(task) === "by-scan" && Boolean(task.supplyId) && !task.scanPrice;
  const kept = tasks.filter(
    (task) => !repeats || !dependsOnSupply(task) || statuses.get(task.id)?.supplierStatus === "complete",
  );
  const observations = kept.flatMap((task) => {
    const status = statuses.get(task.id);
    const order = {
      ...toSnapshot(task, now, api.scheme),
      ...(dependsOnSupply(task) && { shippingInDoubt: true }),
    };
    return status ? [{ order, status }] : [];
  });
  const cancelled = kept.filter((task) => ruleOf(task) === "by-scan");
  const { orders, unclear } = conclude(observations, await scansOf(api, cancelled));
  const unanswered = tasks
    .filter(({ id }) => !statuses.has(id))
    .map((task) => toSnapshot(task, now, api.scheme));
  return {
    orders: [...(repeats ? orders : await withBarcodes(api, orders)), ...unanswered],
    unclear: [...unclear, ...odd.filter((item) => ruleOf(item) !== "freed")].map((item) =>
      api.scheme === "dbs"
        ? { ...item, retry: { ...retrySchema.safeParse(item.retry).data, isDbs: true } }
        : item,
    ),
    settledIds: odd.filter((item) => ruleOf(item) === "freed").map(({ id }) => id),
  };
}

/** Stored orders with their present statuses. One that the reply leaves out is left out. */
export async function observe(api: Api, orders: readonly OrderSnapshot[]): Promise<Observation[]> {
  const tasks = orders.map((order) => ({ id: order.orderId, isDbs: isDbsOrder(order) }));
  const [dbs, fbs] = partition(tasks, ({ isDbs }) => isDbs);
  const statuses = new Map([...(await statusesOf(api, fbs)), ...(await statusesOf(forDbs(api), dbs))]);
  return orders.flatMap((order) => {
    const status = statuses.get(order.orderId);
    return status ? [{ order, status }] : [];
  });
}

/** What became of stored orders. Looks up the tasks whose cancellation may have come after hand-over. */
export async function readStored(api: Api, observations: readonly Observation[], now: Date): Promise<Orders> {
  const doubtful = observations.filter(needsScan).map(({ order }) => order);
  const isListed = (order: OrderSnapshot): boolean => Number(now) - Number(order.placedAt) < SURE_HISTORY_MS;
  const dates = new Map(doubtful.filter(isListed).map((order) => [order.orderId, Number(order.placedAt)]));
  const found = await findTasks(api, dates).catch(noAnswer);
  const scans = await scansOf(api, found?.items ?? []);
  // Nothing will ever tell, and a unit too few is the lesser harm.
  for (const order of doubtful) if (!isListed(order)) scans.set(order.orderId, true);
  const { orders, unclear } = conclude(observations, scans);
  return { orders: await withBarcodes(api, orders), unclear };
}
