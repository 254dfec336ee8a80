// The ticket of a price upload, and how it is settled.
import {
  byTarget,
  clip,
  CONFIRMED,
  DAY_MS,
  deferred,
  lenient,
  listOf,
  mapDefined,
  MINUTE_MS,
  openReadBack,
  orEmpty,
  type PriceVerdict,
  type PriceWrite,
  readCache,
  rejected,
  screen,
  sizeOf,
  targetsOf,
  unknownOutcome,
  type Verdicts,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { hasError, parseAnswer } from "./api";
import { CARD_LOCK_OVERDUE_MS, MAX_ITEMS } from "./limits";
import { type PriceApi, readCards } from "./price-reader";
import { priceRules } from "./price-rules";

const ticketSchema = z.discriminatedUnion("kind", [
  /** A task that this upload created, for so many cards. */
  z.object({ kind: z.literal("task"), uploadId: z.string(), cards: z.int() }),
  /** The task of an identical upload. It may be long past, so its success says nothing of today's prices. */
  z.object({ kind: z.literal("duplicate"), uploadId: z.string() }),
  /** No task: the prices were already set, or the cards do not exist or are locked. */
  z.object({ kind: z.literal("unchanged"), errorText: z.string().optional() }),
]);

export type Ticket = z.infer<typeof ticketSchema>;

export const encodeTicket = (ticket: Ticket): string => JSON.stringify(ticket);
export const decodeTicket = (text: string): Ticket => ticketSchema.parse(JSON.parse(text));

// What Wildberries says of an upload's task.

const LAST_UPLOAD = { key: "last-price-upload", keptMs: 7 * DAY_MS };
const ITEM = { applied: 2, failed: 3 };

interface FinishedTask {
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
const rememberUpload = (api: PriceApi, uploadId: string): Promise<void> =>
  api.connection.cache.set(LAST_UPLOAD.key, uploadId, LAST_UPLOAD.keptMs);

export const lastUploadId = (api: PriceApi): Promise<string | undefined> =>
  readCache(api.connection, LAST_UPLOAD.key, z.string());

type TaskItem = { readonly applied: true } | { readonly applied: false; readonly errorText: string };

/** By nmID. A card may have a row for each size, and then any failure counts, and any doubt leaves it out. */
export async function taskItems(
  api: PriceApi,
  uploadId: string,
  nmIds: readonly string[],
): Promise<Map<string, TaskItem>> {
  const rows: z.infer<typeof itemSchema>[] = [];
  const seen = new Set<string>();
  let allReadable = true;
  for (let offset = 0, more = true; more; offset += MAX_ITEMS) {
    const query = { uploadID: uploadId, limit: MAX_ITEMS, offset };
    const page = (await api.get("/api/v2/history/goods/task", itemsSchema, query)).data.historyGoods;
    const sizeBefore = seen.size;
    rows.push(...page.items);
    for (const row of page.items) seen.add(row.nmID);
    allReadable &&= page.unreadable.length === 0;
    more = sizeOf(page) >= MAX_ITEMS && seen.size > sizeBefore && !nmIds.every((nmId) => seen.has(nmId));
  }

  const byCard = Map.groupBy(rows, (row) => row.nmID);
  return mapDefined(byCard, (ofCard): TaskItem | undefined => {
    const failed = ofCard.find((row) => row.status === ITEM.failed);
    if (failed) return { applied: false, errorText: clip(failed.errorText || "no-text") };
    return allReadable && ofCard.every((row) => row.status === ITEM.applied) ? { applied: true } : undefined;
  });
}

// Turns a ticket into verdicts. A plain base token has four calls an hour, so each step is taken only for
// the writes that the steps before it left undecided.

const QUARANTINE = /quarantin|карантин/i;
const CLEARANCE = /added to the sale|распродаж/i;
const TOO_STEEP = /gradually|постепенно/i;
const WRONG_ID = /invalid item|item Nos\. are specified incorrectly/i;

export const ALREADY_SET = /already set/i;

const CANCELLED = deferred(
  { code: "task-cancelled", message: "Wildberries cancelled the upload" },
  MINUTE_MS,
);
const SIZES_DIFFER = rejected(
  "sizes-differ",
  "The card's sizes have prices of their own, which only the portal can make equal",
);
const NOT_SHOWN = unknownOutcome("not-shown", "Wildberries reported no fault, but shows another price");
export const STALE_DUPLICATE = {
  status: "deferred",
  code: "duplicate-upload",
  message: "Wildberries took the upload for a repeat of an earlier one, and did not apply it",
  retryInMs: 600_000,
} as const satisfies PriceVerdict;

/** A card that Wildberries does not find may only be new, or just edited. */
export function notFound({ limits: { prices } }: PriceApi, code = "card-not-found"): PriceVerdict {
  const message = "Wildberries has no card with this nmID, or it was created or edited in the last half hour";
  // A try costs up to four calls, and must leave a plain base token some for other cards.
  const retryInMs = Math.max(300_000, (8 * prices.perMs) / prices.requests);
  return deferred({ code, message }, retryInMs, CARD_LOCK_OVERDUE_MS);
}

/** An item's error has no code, so its text stands in. Only the text tells a quarantine from a refusal. */
function refusalOf(api: PriceApi, item: TaskItem | undefined): PriceVerdict | undefined {
  if (item?.applied !== false) return undefined;
  if (WRONG_ID.test(item.errorText)) return notFound(api, item.errorText);
  if (ALREADY_SET.test(item.errorText)) return undefined;
  const status =
    QUARANTINE.test(item.errorText) && !TOO_STEEP.test(item.errorText) ? "quarantined" : "rejected";
  return { status, code: item.errorText, message: item.errorText };
}

/** `explain` gives the verdict on a card that does not show its price, where Wildberries has given a reason. */
async function readBack(
  api: PriceApi,
  writes: readonly PriceWrite[],
  explain?: (target: string) => PriceVerdict | undefined,
): Promise<Verdicts> {
  const cards = await readCards(api, targetsOf(writes));
  const shows = await openReadBack(api.connection.priceMemory, priceRules.keep, writes);
  return byTarget(writes, (write) => {
    const live = cards.get(write.target)?.live;
    if (live?.mixed === false && shows(write, live)) return CONFIRMED;
    const reason = explain?.(write.target);
    if (!cards.has(write.target)) return reason && reason !== STALE_DUPLICATE ? reason : notFound(api);
    return reason ?? (live?.mixed ? SIZES_DIFFER : NOT_SHOWN);
  });
}

async function settleItems(
  api: PriceApi,
  uploadId: string,
  writes: readonly PriceWrite[],
): Promise<Verdicts> {
  const items = await taskItems(api, uploadId, targetsOf(writes));
  const verdicts: Verdicts = new Map();
  // A card that already had its price may be left out, or fail in words that we do not know.
  const undecided = screen(verdicts, writes, ({ target }) => {
    const item = items.get(target);
    if (!item) return undefined;
    if (item.applied) return CONFIRMED;
    const isFinal = [QUARANTINE, TOO_STEEP, CLEARANCE].some((words) => words.test(item.errorText));
    return isFinal ? refusalOf(api, item) : undefined;
  });
  const read = await readBack(api, undecided, (target) => refusalOf(api, items.get(target)));
  return new Map([...verdicts, ...read]);
}

async function settleDuplicate(
  api: PriceApi,
  uploadId: string,
  writes: readonly PriceWrite[],
  hasErrors: boolean,
): Promise<Verdicts> {
  const verdicts = await readBack(api, writes, () => STALE_DUPLICATE);
  const missed = targetsOf(writes).filter((target) => verdicts.get(target) === STALE_DUPLICATE);
  if (!hasErrors || missed.length === 0) return verdicts;
  const items = await taskItems(api, uploadId, missed);
  for (const target of missed) verdicts.set(target, refusalOf(api, items.get(target)) ?? STALE_DUPLICATE);
  return verdicts;
}

export async function settle(
  api: PriceApi,
  ticket: Ticket,
  writes: readonly PriceWrite[],
): Promise<Verdicts> {
  if (writes.length === 0) return new Map();
  if (ticket.kind === "unchanged") {
    const { errorText = "" } = ticket;
    return readBack(api, writes, () => (WRONG_ID.test(errorText) ? notFound(api, errorText) : undefined));
  }

  const task = await finishedTask(api, ticket.uploadId);
  if (!task) return new Map();
  await rememberUpload(api, ticket.uploadId);
  const hasErrors = task.outcome === "has-errors";
  if (ticket.kind === "duplicate") return settleDuplicate(api, ticket.uploadId, writes, hasErrors);
  if (task.outcome === "cancelled") return byTarget(writes, () => CANCELLED);
  if (hasErrors) return settleItems(api, ticket.uploadId, writes);
  // A task can succeed after dropping some of its cards.
  return task.appliedCards === ticket.cards ? byTarget(writes, () => CONFIRMED) : readBack(api, writes);
}
