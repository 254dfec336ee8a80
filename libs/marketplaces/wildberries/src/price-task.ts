// What Wildberries says of an upload's task.
import { clip, lenient, listOf, orEmpty, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { hasError, parseAnswer, sizeOf } from "./api";
import type { PriceApi } from "./price-api";

const PAGE_ITEMS = 1000;
const LAST_UPLOAD = { key: "last-price-upload", keptMs: 7 * 86_400_000 };
const ITEM = { applied: 2, failed: 3 };

export interface FinishedTask {
  readonly outcome: "applied" | "cancelled" | "has-errors";
  readonly appliedCards: number | undefined;
}

const OUTCOMES: Readonly<Record<number, FinishedTask["outcome"]>> = {
  3: "applied",
  4: "cancelled",
  5: "has-errors",
  6: "has-errors",
};

const taskSchema = z.object({
  data: z.object({ status: lenient(z.int()), successGoodsNumber: lenient(z.int()) }).nullish(),
});

const itemSchema = z.object({ nmID: wireId, status: lenient(z.int()), errorText: lenient(z.string()) });
const itemsSchema = z.object({ data: orEmpty(z.object({ historyGoods: listOf(itemSchema) })) });

/** Undefined for a task that is unfinished or forgotten. The reply for those is not documented. */
export async function finishedTask(api: PriceApi, uploadId: string): Promise<FinishedTask | undefined> {
  const path = "/api/v2/history/tasks";
  const reply = await api.exchange({ method: "GET", path, query: { uploadID: uploadId } });
  if (reply.status === 400 || reply.status === 404) return undefined;
  if (reply.status === 200 && hasError(reply)) return undefined;
  const { data } = parseAnswer(path, taskSchema, reply);
  const outcome = OUTCOMES[data?.status ?? 0];
  return outcome && { outcome, appliedCards: data?.successGoodsNumber };
}

/** No call lists uploads, so one is kept for the probes to ask about. */
export const rememberUpload = (api: PriceApi, uploadId: string): Promise<void> =>
  api.base.cache.set(LAST_UPLOAD.key, uploadId, LAST_UPLOAD.keptMs);

export async function lastUploadId(api: PriceApi): Promise<string | undefined> {
  return z.string().safeParse(await api.base.cache.get(LAST_UPLOAD.key)).data;
}

export type TaskItem = { readonly applied: true } | { readonly applied: false; readonly errorText: string };

/** By nmID. A card may have a row for each size, and then any failure counts, and any doubt leaves it out. */
export async function taskItems(
  api: PriceApi,
  uploadId: string,
  nmIds: readonly string[],
): Promise<Map<string, TaskItem>> {
  const rows: z.infer<typeof itemSchema>[] = [];
  const seen = new Set<string>();
  let allReadable = true;
  for (let offset = 0, more = true; more; offset += PAGE_ITEMS) {
    const query = { uploadID: uploadId, limit: PAGE_ITEMS, offset };
    const call = { method: "GET", path: "/api/v2/history/goods/task", query } as const;
    const page = (await api.read(call, itemsSchema)).data.historyGoods;
    const sizeBefore = seen.size;
    rows.push(...page.items);
    for (const row of page.items) seen.add(row.nmID);
    allReadable &&= page.unreadable.length === 0;
    more = sizeOf(page) >= PAGE_ITEMS && seen.size > sizeBefore && !nmIds.every((nmId) => seen.has(nmId));
  }

  const items = new Map<string, TaskItem>();
  for (const [nmId, ofCard] of Map.groupBy(rows, (row) => row.nmID)) {
    const failed = ofCard.find((row) => row.status === ITEM.failed);
    if (failed) items.set(nmId, { applied: false, errorText: clip(failed.errorText || "no-text") });
    else if (allReadable && ofCard.every((row) => row.status === ITEM.applied))
      items.set(nmId, { applied: true });
  }
  return items;
}
