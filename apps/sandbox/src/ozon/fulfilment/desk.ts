// What the operations on postings share.
import { type Call, Refusal } from "../../core/call";
import type { OrderActions } from "../../core/order-actions";
import type { Part } from "../../core/order-book";
import type { OzonAccount } from "../settings";
import { badRequest, failure } from "../wire";

export interface Desk {
  readonly account: OzonAccount;
  readonly act: (atMs?: number) => OrderActions;
}

export function listedPart(account: OzonAccount, postingNumber: string): Part | undefined {
  const part = account.orders.part(postingNumber);
  return part && part.listedMs <= account.now() ? part : undefined;
}

export function requirePart(account: OzonAccount, postingNumber: string): Part {
  const part = listedPart(account, postingNumber);
  if (!part) throw new Refusal(failure(404, "POSTING_NOT_FOUND"));
  return part;
}

interface Act {
  readonly order: string;
  readonly step: string;
}

/** Refuses a write that has a problem. If this gives true, the caller applies the write and logs that. */
export function admits(account: OzonAccount, call: Call, act: Act, problem: string | undefined): boolean {
  if (problem !== undefined) {
    account.logOrderAct({ ...act, outcome: "refused" });
    throw badRequest(problem);
  }
  if (call.ignored) account.logOrderAct({ ...act, outcome: "ignored" });
  return !call.ignored;
}

/** For a write that takes effect at once. */
export function applies(account: OzonAccount, call: Call, act: Act, problem: string | undefined): boolean {
  const isAdmitted = admits(account, call, act, problem);
  if (isAdmitted) account.logOrderAct({ ...act, outcome: "applied" });
  return isAdmitted;
}
