import { z } from "zod";

import { type Call, Refusal, timeMs } from "../core/call";
import { firstSku, type Part } from "../core/order-book";
import { type SortedIndex, takePage } from "../core/sorted-index";
import { DAY_MS, within } from "../core/time";
import { CUTOFF_AFTER_MS, listedPosting, orderNumberOf, singlePosting, statusOf } from "./posting-shapes";
import type { OzonAccount } from "./settings";
import { badRequest, cursor, cursorAt, failure, int64, limitUpTo, type Operations, parseBody } from "./wire";

const MAX_PERIOD_MS = 365 * DAY_MS;

interface Period {
  readonly from?: number;
  readonly to?: number;
}

const sharedFilter = z.object({
  statuses: z.array(z.string()).default([]),
  warehouse_ids: z.array(int64).default([]),
  last_changed_status_date: z.object({ from: timeMs.optional(), to: timeMs.optional() }).optional(),
});
const extras = z
  .object({ related_postings: z.boolean().optional(), barcodes: z.boolean().optional() })
  .prefault({});
const paging = z.object({
  with: extras,
  limit: limitUpTo(100),
  cursor,
  sort_dir: z.enum(["ASC", "DESC"]).default("ASC"),
});
const listRequest = paging.extend({
  filter: sharedFilter.extend({
    since: timeMs,
    to: timeMs,
    order_id: int64.optional(),
    order_numbers: z.array(z.string()).max(100).default([]),
  }),
});
const unfulfilledRequest = paging.extend({
  filter: sharedFilter.extend({
    cutoff_from: timeMs.optional(),
    cutoff_to: timeMs.optional(),
    delivering_date_from: timeMs.optional(),
    delivering_date_to: timeMs.optional(),
  }),
});
const getRequest = z.object({
  posting_number: z.string().min(1),
  with: extras,
});

const allows = <T>(list: T[], value: T): boolean => list.length === 0 || list.includes(value);

function page(
  account: OzonAccount,
  call: Call,
  request: z.infer<typeof paging> & { filter: z.infer<typeof sharedFilter> },
  search: { index: SortedIndex<Part>; period: Period; matches: (part: Part) => boolean },
): object {
  const { filter } = request;
  const nowMs = account.now();
  const parts = search.index
    .range({ ...search.period, after: request.cursor, descending: request.sort_dir === "DESC" })
    .filter(
      (part) =>
        part.listedMs <= nowMs &&
        search.matches(part) &&
        within(part.statusChangedMs, filter.last_changed_status_date) &&
        allows(filter.statuses, statusOf(account, part)) &&
        allows(filter.warehouse_ids, part.locationId),
    );
  const { items, hasNext } = takePage(parts, account.orderPageSize(request.limit));
  const last = items.at(-1);
  return {
    postings: call.surviving(items, firstSku).map((part) => listedPosting(account, part, request.with)),
    cursor: cursorAt(last && search.index.positionOf(last)),
    has_next: hasNext,
  };
}

export const postingOperations = (account: OzonAccount): Operations => ({
  "/v4/posting/fbs/list": {
    role: "Posting FBS",
    run(call) {
      const request = parseBody(listRequest, call);
      const { since, to, last_changed_status_date: changed, order_id: orderKey } = request.filter;
      if (to < since) throw badRequest("Request validation error: the period ends before it starts");
      if (to - since > MAX_PERIOD_MS) throw badRequest("PERIOD_IS_TOO_LONG");
      const placed = { from: since, to };
      return page(account, call, request, {
        index: changed ? account.orders.byStatusChange : account.orders.byPlaced,
        period: changed ?? placed,
        matches: (part) =>
          within(part.placedMs, placed) &&
          (!orderKey || orderKey === part.orderKey) &&
          allows(request.filter.order_numbers, orderNumberOf(part.orderKey)),
      });
    },
  },

  "/v4/posting/fbs/unfulfilled/list": {
    role: "Posting FBS",
    run(call) {
      const request = parseBody(unfulfilledRequest, call);
      const { cutoff_from: from, cutoff_to: to } = request.filter;
      const { delivering_date_from: sentFrom, delivering_date_to: sentTo } = request.filter;
      const byCutoff = (from ?? to) !== undefined;
      if (byCutoff === ((sentFrom ?? sentTo) !== undefined)) {
        throw badRequest("Request validation error: give either a cutoff period or a delivering period");
      }
      return page(account, call, request, {
        index: account.orders.unfinished,
        period: { from: (from ?? -Infinity) - CUTOFF_AFTER_MS, to: (to ?? Infinity) - CUTOFF_AFTER_MS },
        matches: (part) => byCutoff || within(part.shippedMs, { from: sentFrom, to: sentTo }),
      });
    },
  },

  "/v3/posting/fbs/get": {
    role: "Posting FBS",
    run(call) {
      const request = parseBody(getRequest, call);
      const part = account.orders.part(request.posting_number);
      if (!part || part.listedMs > account.now()) throw new Refusal(failure(404, "Unknown posting number"));
      account.logOrderAct({ order: part.id, step: "read" });
      return { result: singlePosting(account, part, request.with) };
    },
  },
});
