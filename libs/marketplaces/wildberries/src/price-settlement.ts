// Turns a ticket into verdicts. A plain base token has four calls an hour, so each step is taken only for
// the writes that the steps before it left undecided.
import { openReadBack, type PriceVerdict, type PriceWrite } from "@shelfsync/ports";

import { CARD_LOCK_OVERDUE_MS } from "./cards";
import type { PriceApi } from "./price-api";
import { readCards } from "./price-reader";
import { priceRules } from "./price-rules";
import { finishedTask, rememberUpload, type TaskItem, taskItems } from "./price-task";
import type { Ticket } from "./price-ticket";

const QUARANTINE = /quarantin|карантин/i;
const CLEARANCE = /added to the sale|распродаж/i;
const TOO_STEEP = /gradually|постепенно/i;
const WRONG_ID = /invalid item|item Nos\. are specified incorrectly/i;
const ALREADY_SET = /already set/i;

const CONFIRMED: PriceVerdict = { status: "confirmed" };
const CANCELLED: PriceVerdict = {
  status: "deferred",
  code: "task-cancelled",
  message: "Wildberries cancelled the upload",
  retryInMs: 60_000,
};
const SIZES_DIFFER: PriceVerdict = {
  status: "rejected",
  code: "sizes-differ",
  message: "The card's sizes have prices of their own, which only the portal can make equal",
};
const NOT_SHOWN: PriceVerdict = {
  status: "unknown",
  code: "not-shown",
  message: "Wildberries reported no fault, but shows another price",
};
export const STALE_DUPLICATE = {
  status: "deferred",
  code: "duplicate-upload",
  message: "Wildberries took the upload for a repeat of an earlier one, and did not apply it",
  retryInMs: 600_000,
} as const satisfies PriceVerdict;

type Verdicts = Map<string, PriceVerdict>;

const targetsOf = (writes: readonly PriceWrite[]): string[] => writes.map((write) => write.target);
const forAll = (writes: readonly PriceWrite[], verdict: PriceVerdict): Verdicts =>
  new Map(writes.map((write) => [write.target, verdict]));

/** A card that Wildberries does not find may only be new, or just edited. */
export function notFound({ limit }: PriceApi, code = "card-not-found"): PriceVerdict {
  return {
    status: "deferred",
    code,
    message: "Wildberries has no card with this nmID, or it was created or edited in the last half hour",
    // A try costs up to four calls, and must leave a plain base token some for other cards.
    retryInMs: Math.max(300_000, (8 * limit.perMs) / limit.requests),
    overdueAfterMs: CARD_LOCK_OVERDUE_MS,
  };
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
  const shows = await openReadBack(api.memory, priceRules.keep, writes);
  const verdictOf = (write: PriceWrite): PriceVerdict => {
    const live = cards.get(write.target)?.live;
    if (live?.mixed === false && shows(write, live)) return CONFIRMED;
    const reason = explain?.(write.target);
    if (!cards.has(write.target)) return reason && reason !== STALE_DUPLICATE ? reason : notFound(api);
    return reason ?? (live?.mixed ? SIZES_DIFFER : NOT_SHOWN);
  };
  return new Map(writes.map((write) => [write.target, verdictOf(write)]));
}

async function settleItems(
  api: PriceApi,
  uploadId: string,
  writes: readonly PriceWrite[],
): Promise<Verdicts> {
  const items = await taskItems(api, uploadId, targetsOf(writes));
  const verdicts: Verdicts = new Map();
  for (const { target } of writes) {
    const item = items.get(target);
    const isFinal =
      item?.applied === false &&
      [QUARANTINE, TOO_STEEP, CLEARANCE].some((words) => words.test(item.errorText));
    const verdict = item?.applied ? CONFIRMED : isFinal && refusalOf(api, item);
    if (verdict) verdicts.set(target, verdict);
  }
  // A card that already had its price may be left out, or fail in words that we do not know.
  const undecided = writes.filter((write) => !verdicts.has(write.target));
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
  if (task.outcome === "cancelled") return forAll(writes, CANCELLED);
  if (hasErrors) return settleItems(api, ticket.uploadId, writes);
  // A task can succeed after dropping some of its cards.
  return task.appliedCards === ticket.cards ? forAll(writes, CONFIRMED) : readBack(api, writes);
}
