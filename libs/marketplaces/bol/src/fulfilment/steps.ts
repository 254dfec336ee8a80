// What the actions share: reading the order, and following a write through its process.
import {
  type Attempt,
  clip,
  lenient,
  MINUTE_MS,
  refusedError,
  type RequestStep,
  SECOND_MS,
  unknownError,
} from "@shelfsync/ports";
import { sumBy } from "es-toolkit";
import { z } from "zod";

import { type Api, readEach, type Request } from "../api";
import { unlessMissing } from "../faults";
import { doubtAbout, getOrder, isOurs, type Item } from "../order";
import { findProcesses, getProcess, hasEnded, type Process, startProcess } from "../process";

/** How long after a write, or after its process has ended, bol may take to show it. */
export const LATE_APPLY_MS = 5 * MINUTE_MS;

const memoSchema = z
  .object({
    /** The latest write's name, and its process if the 202 came. */
    write: lenient(z.string()),
    ticket: lenient(z.string()),
    wasPending: lenient(z.boolean()),
    /** When a process was last seen at work. */
    pendingAtMs: lenient(z.number()),
    /** What the order showed before we wrote. */
    shippedUnits: lenient(z.int()),
    shipments: lenient(z.int()),
    /** bol's id of the return that holds an RMA. */
    returnId: lenient(z.string()),
  })
  .partial()
  .catch({});
type Memo = z.infer<typeof memoSchema>;

export const memoOf = ({ memo }: Attempt): Memo => memoSchema.parse(memo);

export const DONE: RequestStep = { status: "done" };
export const doneWith = (code: string, message: string): RequestStep => ({ status: "done", code, message });
export const refused = (code: string, message: string): RequestStep => ({ status: "refused", code, message });
export const waiting = (code: string, message: string, retryInMs: number, memo?: Memo): RequestStep => ({
  status: "waiting",
  code,
  message,
  retryInMs,
  memo,
});

/** The items that the seller ships. It throws if their counts are in doubt. */
export async function readItems(api: Api, orderId: string): Promise<Item[]> {
  const { items, unreadable } = (await getOrder(api, orderId)).orderItems;
  const ours = items.filter(isOurs);
  const doubt = items.length === 0 ? "it has no items" : ours.map(doubtAbout).find(Boolean);
  const problem = unreadable[0]?.problem ?? doubt;
  if (problem) throw unknownError("unreadable", `The order cannot be read in full (${problem})`);
  if (ours.length === 0) throw refusedError("fulfilled-by-bol", "bol ships this order itself");
  return ours;
}

export const shippedUnits = (items: readonly Item[]): number =>
  sumBy(items, (item) => item.quantityShipped ?? 0);
export const cancelledUnits = (items: readonly Item[]): number =>
  sumBy(items, (item) => item.quantityCancelled ?? 0);
export const tally = (items: readonly Item[]): string =>
  `${shippedUnits(items)} shipped and ${cancelledUnits(items)} cancelled`;

interface Subject {
  readonly name: string;
  readonly eventType: "CREATE_SHIPMENT" | "CANCEL_ORDER" | "HANDLE_RETURN_ITEM";
  readonly entityIds: readonly string[];
}

/** The process of this request's last write, if it has that name, its 202 came and bol still knows it. */
export async function ownProcess(api: Api, name: string, attempt: Attempt): Promise<Process | undefined> {
  const { write, ticket } = memoOf(attempt);
  return write === name && ticket !== undefined ? getProcess(api, ticket).catch(unlessMissing) : undefined;
}

/** Waits while bol is at work on such a write. Searching finds one whose 202 was lost, or that a backup has forgotten. */
export async function waitForProcess(
  api: Api,
  { eventType, entityIds }: Subject,
  own: Process | undefined,
  attempt: Attempt,
): Promise<RequestStep | undefined> {
  const memo = memoOf(attempt);
  const found = own
    ? [own]
    : await readEach(entityIds, (id) => findProcesses(api, eventType, id).catch(unlessMissing));
  const pending = found.flat().find((process) => process && !hasEnded(process));
  const wait = (retryInMs: number, wasPending: boolean): RequestStep =>
    waiting("processing", "bol is processing it", retryInMs, {
      ...memo,
      wasPending,
      ...(wasPending && { pendingAtMs: attempt.now.getTime() }),
    });
  // It may have ended after this turn's reading of the order.
  if (!pending) return memo.wasPending ? wait(0, false) : undefined;
  const ageMs = attempt.now.getTime() - (pending.createTimestamp ?? attempt.now).getTime();
  return wait(Math.min(MINUTE_MS, Math.max(SECOND_MS, (ageMs * api.connection.speed) / 2)), true);
}

export const failureOf = (own: Process | undefined): RequestStep | undefined =>
  own?.status === "FAILURE"
    ? refused("FAILURE", `bol could not process it: ${clip(own.errorMessage ?? "it gave no reason")}`)
    : undefined;

/** A slow process uses up the time that its request was given to show, so that time starts again when it ends. */
export function writeStep(
  api: Api,
  name: string,
  request: Request,
  memo: Memo,
  attempt: Attempt,
): RequestStep {
  const { write = name, pendingAtMs = -Infinity } = memoOf(attempt);
  if (write === name && attempt.now.getTime() < pendingAtMs + LATE_APPLY_MS / api.connection.speed)
    return waiting("unconfirmed", "bol has processed it, and does not show it yet", MINUTE_MS / 4);
  return {
    status: "write",
    name,
    memo,
    send: async (send) => ({
      memo: { ...memo, write: name, ticket: await startProcess(api, request, send) },
    }),
  };
}

/** For a write that the reading shows to be missing. */
export async function writeUnlessUnderWay(
  api: Api,
  subject: Subject & { readonly request: Request; readonly memo: Memo },
  attempt: Attempt,
): Promise<RequestStep> {
  const { name, request, memo } = subject;
  const own = await ownProcess(api, name, attempt);
  return (
    (await waitForProcess(api, subject, own, attempt)) ??
    failureOf(own) ??
    writeStep(api, name, request, memo, attempt)
  );
}
