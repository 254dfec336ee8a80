// The requests about tasks, one each.
import { clip, isNumericId, jsonInteger, lenient, type List, listOf, wireId } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, failure, parseAnswer, sizeOf, stuckCursor } from "./api";
import { type Task, taskSchema } from "./task";
import type { TaskStatus } from "./task-states";

const statusWord = z.string().transform(clip).catch("unknown");
const statusSchema = z.object({ id: wireId, supplierStatus: statusWord, wbStatus: statusWord });

const tasksSchema = z.object({ orders: listOf(taskSchema) });
const pageSchema = tasksSchema.extend({ next: lenient(wireId) });
const statusesSchema = z.object({ orders: listOf(statusSchema) });
// Without the id, an empty reply would read as a supply that was not scanned.
const supplySchema = z.object({ id: z.string(), scanDt: z.string().nullish() });

export const FIRST_PAGE = "0";

export async function newTasks(api: Api): Promise<List<Task>> {
  const call = { group: "marketplace", method: "GET", path: "/api/v3/orders/new" } as const;
  return (await api.read(call, tasksSchema)).orders;
}

interface PageQuery {
  readonly fromMs: number;
  readonly toMs: number;
  /** An int64 that a float would round. */
  readonly next: string;
  readonly limit: number;
}

/** Tasks by creation time. `next` is undefined after the last page; a short page need not be the last. */
export async function taskPage(
  api: Api,
  { fromMs, toMs, next, limit }: PageQuery,
): Promise<{ tasks: List<Task>; next?: string }> {
  const query = { limit, next, dateFrom: Math.floor(fromMs / 1000), dateTo: Math.ceil(toMs / 1000) };
  const call = { group: "marketplace", method: "GET", path: "/api/v3/orders", query } as const;
  const { orders: tasks, next: following } = await api.read(call, pageSchema);
  const count = sizeOf(tasks);
  if (count === 0 || following === FIRST_PAGE) return { tasks };
  if (following === next || (following === undefined && count >= limit)) throw stuckCursor("orders");
  return { tasks, next: following };
}

/** By id. A task that the reply leaves out is left out. */
export async function statusesOf(api: Api, ids: readonly string[]): Promise<Map<string, TaskStatus>> {
  const statuses = new Map<string, TaskStatus>();
  for (const batch of chunk([...new Set(ids)].filter(isNumericId), 1000)) {
    const body = { orders: batch.map(jsonInteger) };
    const call = { group: "marketplace", method: "POST", path: "/api/v3/orders/status", body } as const;
    for (const status of (await api.read(call, statusesSchema)).orders.items) statuses.set(status.id, status);
  }
  return statuses;
}

export async function isSupplyScanned(api: Api, supplyId: string): Promise<boolean> {
  const path = `/api/v3/supplies/${encodeURIComponent(supplyId)}`;
  const reply = await api.exchange({ group: "marketplace", method: "GET", path });
  // Only a supply that never went can be deleted.
  if (reply.status === 404 && failure(path, reply).code === "NotFound") return false;
  return Boolean(parseAnswer(path, supplySchema, reply).scanDt);
}
