// The seller's cancellations, and buyers' requests for one.
import { z } from "zod";

import type { Call } from "../../core/call";
import type { Part } from "../../core/order-book";
import { takePage } from "../../core/sorted-index";
import { DAY_MS, iso } from "../../core/time";
import { integrationOf, isRfbs } from "../progress";
import { badRequest, int64, limitUpTo, type Operations, parseBody } from "../wire";
import { applies, type Desk, requirePart } from "./desk";

const OTHER_REASON = 402;
const AUTO_APPROVAL_MS = 3 * DAY_MS;

const reasonsRequest = z.object({ related_posting_numbers: z.array(z.string()).min(1) });
const cancelRequest = z.object({
  posting_number: z.string(),
  cancel_reason_id: int64.transform(Number),
  cancel_reason_message: z.string().default(""),
});
const listRequest = z.object({
  limit: limitUpTo(500),
  last_id: int64.default(0),
  filters: z
    .object({
      posting_number: z.array(z.string()).default([]),
      state: z.enum(["ALL", "ON_APPROVAL", "APPROVED", "REJECTED"]).default("ALL"),
    })
    .prefault({}),
});
const answerRequest = z.object({ cancellation_id: int64.transform(Number), comment: z.string().default("") });

interface BuyerRequest {
  readonly id: number;
  readonly posting: string;
  readonly atMs: number;
  readonly isRejected?: boolean;
}

export class Cancelling {
  private readonly requests;
  private readonly approveLater;

  constructor(private readonly desk: Desk) {
    this.requests = desk.account.table<BuyerRequest>("cancellation-requests");
    this.approveLater = desk.account.agenda.define("auto-approval", (id: number, atMs) => {
      const request = this.requests.rows.get(id);
      if (request && this.stateOf(request) === "ON_APPROVAL")
        desk.act(atMs).cancel([requirePart(desk.account, request.posting)], "buyer", undefined);
    });
  }

  /** Under FBS a buyer needs nobody's leave. */
  hear(part: Part): void {
    const { account, act } = this.desk;
    if (!isRfbs(account, part.locationId)) {
      act().cancel([part], "buyer", undefined);
      return;
    }
    const isOpen = (each: BuyerRequest) => each.posting === part.id && this.stateOf(each) === "ON_APPROVAL";
    if (this.requests.rows.values().some(isOpen)) return;
    const id = account.nextKey();
    this.requests.put(id, { id, posting: part.id, atMs: account.now() });
    this.approveLater(id, account.scaled(AUTO_APPROVAL_MS));
  }

  private stateOf({ posting, isRejected }: BuyerRequest): string {
    const state = this.desk.account.orders.part(posting)?.state;
    if (isRejected || state === "delivered") return "REJECTED";
    return state === "cancelled" ? "APPROVED" : "ON_APPROVAL";
  }

  private reasonsFor({ state, locationId }: Part): number[] {
    if (state === "new" || state === "packed") return [352, 400, OTHER_REASON];
    const isWithSeller = integrationOf(this.desk.account, locationId) === "non_integrated";
    return state === "shipped" && isWithSeller ? [OTHER_REASON, 665, 666, 667] : [];
  }

  private answer(call: Call, step: "approve-cancellation" | "reject-cancellation"): object {
    const { account, act } = this.desk;
    const { cancellation_id: id, comment } = parseBody(answerRequest, call);
    const request = this.requests.rows.get(id);
    if (!request) throw badRequest("CANCELLATION_NOT_FOUND");
    const part = requirePart(account, request.posting);
    const isRejected = step === "reject-cancellation";
    const lack = isRejected && comment === "" ? "Request validation error: comment is required" : undefined;
    const problem = this.stateOf(request) === "ON_APPROVAL" ? lack : "HAS_INCORRECT_STATUS";
    if (applies(account, call, { order: part.id, step }, problem)) {
      this.requests.put(id, { ...request, isRejected });
      if (isRejected) act().setCancellationRequested([part], false);
      else act().cancel([part], "buyer", undefined);
    }
    return {};
  }

  operations(): Operations {
    const { account, act } = this.desk;
    const role = "Posting FBS";
    return {
      "/v1/posting/fbs/cancel-reason": {
        role,
        run: (call) => ({
          result: parseBody(reasonsRequest, call).related_posting_numbers.map((number) => ({
            posting_number: number,
            reasons: this.reasonsFor(requirePart(account, number)).map((id) => ({ id, type_id: "seller" })),
          })),
        }),
      },

      "/v2/posting/fbs/cancel": {
        role,
        run: (call) => {
          const request = parseBody(cancelRequest, call);
          const { cancel_reason_id: reason, cancel_reason_message: message } = request;
          const part = requirePart(account, request.posting_number);
          const isAllowed = this.reasonsFor(part).includes(reason) && (reason !== OTHER_REASON || message);
          const wrong = isAllowed ? undefined : "HAS_INCORRECT_CANCEL_REASON";
          const problem = part.state === "cancelled" ? "POSTING_ALREADY_CANCELLED" : wrong;
          if (applies(account, call, { order: part.id, step: "cancel" }, problem))
            act().cancel([part], "seller", undefined, String(reason));
          return { result: true };
        },
      },

      "/v2/conditional-cancellation/list": {
        role,
        run: (call) => {
          const { filters, limit, last_id: lastId } = parseBody(listRequest, call);
          const found = this.requests.rows
            .values()
            .filter(
              (request) =>
                request.id > lastId &&
                (filters.posting_number.length === 0 || filters.posting_number.includes(request.posting)) &&
                ["ALL", this.stateOf(request)].includes(filters.state),
            );
          const { items } = takePage(found, account.orderPageSize(limit));
          const result = items.map((request) => ({
            cancellation_id: request.id,
            posting_number: request.posting,
            cancellation_initiator: "CLIENT",
            cancelled_at: iso(request.atMs),
            auto_approve_date: iso(request.atMs + account.scaled(AUTO_APPROVAL_MS)),
            state: { state: this.stateOf(request) },
          }));
          return { result, last_id: items.at(-1)?.id ?? 0 };
        },
      },

      "/v2/conditional-cancellation/approve": {
        role,
        run: (call) => this.answer(call, "approve-cancellation"),
      },
      "/v2/conditional-cancellation/reject": {
        role,
        run: (call) => this.answer(call, "reject-cancellation"),
      },
    };
  }
}
