import { z } from "zod";

import { Refusal, timeMs } from "../core/call";
import { buyerOf, type Return } from "../core/order-book";
import { takePage } from "../core/sorted-index";
import { iso, within } from "../core/time";
import { applies } from "./fulfilment/desk";
import { orderNumberOf, productOf, rareReturnStateOf } from "./posting-shapes";
import { isRfbs } from "./progress";
import type { OzonAccount } from "./settings";
import {
  badRequest,
  CURRENCY,
  failure,
  int64,
  keyOf,
  limitUpTo,
  type Operations,
  parseBody,
  wireIdOf,
} from "./wire";

const SCHEMA = "Fbs";
const STATUS = "MovingToSeller";

const period = z
  .object({ time_from: timeMs.default(-Infinity), time_to: timeMs.default(Infinity) })
  .optional();
const listRequest = z.object({
  limit: limitUpTo(500),
  last_id: int64.default(0),
  filter: z
    .object({
      logistic_return_date: period,
      storage_tariffication_start_date: period,
      visual_status_change_moment: period,
      posting_numbers: z.array(z.string()).default([]),
      order_id: int64.optional(),
      offer_id: z.string().optional(),
      visual_status_name: z.string().optional(),
      return_schema: z.string().default(SCHEMA),
    })
    .prefault({}),
});

const rfbsRequest = z.object({
  limit: limitUpTo(1000),
  last_id: int64.default(0),
  filter: z
    .object({
      offer_id: z.string().optional(),
      posting_number: z.string().optional(),
      group_state: z.array(z.string().toLowerCase()).default([]),
      created_at: z.object({ from: timeMs.default(-Infinity), to: timeMs.default(Infinity) }).prefault({}),
    })
    .prefault({}),
});

const returnRequest = z.object({ return_id: int64 });
const actionRequest = returnRequest.extend({ id: z.int() });

// Ozon publishes neither the ids nor the names of its actions, so this one's are made up.
const RECEIVE = { id: 1050, name: "Подтвердить получение товара" };

const isRfbsReturn = (account: OzonAccount, item: Return): boolean =>
  isRfbs(account, account.orders.part(item.partId)?.locationId ?? 0);

function rfbsReturn(account: OzonAccount, id: z.infer<typeof int64>): Return {
  const item = account.table<Return>("returns").rows.get(keyOf(account, id));
  if (!item || !isRfbsReturn(account, item)) throw new Refusal(failure(404, "Unknown return"));
  return item;
}

const isReceived = (account: OzonAccount, item: Return): boolean =>
  account.table<boolean>("received-returns").rows.has(item.key);
const rfbsStateOf = (account: OzonAccount, item: Return): string =>
  rareReturnStateOf(account, item)?.state ?? (isReceived(account, item) ? "ReceivedBySeller" : "OnWay");
const actionsOf = (account: OzonAccount, item: Return): (typeof RECEIVE)[] =>
  rfbsStateOf(account, item) === "OnWay" ? [RECEIVE] : [];

const statusOf = (account: OzonAccount, item: Return): string =>
  rareReturnStateOf(account, item)?.state ?? STATUS;
const changedMs = (account: OzonAccount, item: Return): number =>
  Math.max(item.atMs, rareReturnStateOf(account, item)?.atMs ?? 0);
// Live replies spell the groups in lower case, unlike the filter.
const groupOf = (account: OzonAccount, item: Return): string =>
  rareReturnStateOf(account, item)?.group ?? (isReceived(account, item) ? "checkout" : "delivering");

function rfbsFields(account: OzonAccount, item: Return): object {
  const orderKey = account.orders.part(item.partId)?.orderKey ?? 0;
  return {
    return_number: `${orderKey}-R${item.key}`,
    client_name: buyerOf(orderKey).name,
    created_at: iso(item.atMs),
    order_number: orderNumberOf(orderKey),
    posting_number: item.partId,
    product: {
      ...productOf(account, item.sku),
      price: Math.round(item.priceMinor / 100),
      currency_code: CURRENCY,
    },
  };
}

const rfbsRow = (account: OzonAccount, item: Return): object => ({
  return_id: wireIdOf(account, item.key),
  ...rfbsFields(account, item),
  state: { group_state: groupOf(account, item), state: rfbsStateOf(account, item) },
});

function row(account: OzonAccount, item: Return): object {
  const orderKey = account.orders.part(item.partId)?.orderKey ?? 0;
  return {
    id: wireIdOf(account, item.key),
    company_id: Number(account.row.sellerId),
    type: item.cause === "buyer" ? "ClientReturn" : "Cancellation",
    schema: SCHEMA,
    order_id: orderKey,
    order_number: orderNumberOf(orderKey),
    posting_number: item.partId,
    product: {
      ...productOf(account, item.sku),
      quantity: item.quantity,
      price: { currency_code: CURRENCY, price: item.priceMinor / 100 },
    },
    logistic: { return_date: iso(item.atMs) },
    visual: { status: { sys_name: statusOf(account, item) }, change_moment: iso(changedMs(account, item)) },
  };
}

export const returnOperations = (account: OzonAccount): Operations => ({
  "/v1/returns/list": {
    role: "Returns",
    run(call) {
      const { filter, limit, last_id: lastId } = parseBody(listRequest, call);
      const [dates, ...others] = [
        filter.logistic_return_date,
        filter.storage_tariffication_start_date,
        filter.visual_status_change_moment,
      ].filter((given) => given !== undefined);
      if (others.length > 0) throw badRequest("Request validation error: give one date filter at most");
      const dateOf = (item: Return): number =>
        filter.visual_status_change_moment ? changedMs(account, item) : item.atMs;
      const matches = (item: Return): boolean =>
        !isRfbsReturn(account, item) &&
        (!dates || (dateOf(item) >= dates.time_from && dateOf(item) <= dates.time_to)) &&
        (filter.posting_numbers.length === 0 || filter.posting_numbers.includes(item.partId)) &&
        (!filter.order_id || filter.order_id === account.orders.part(item.partId)?.orderKey) &&
        (!filter.offer_id || filter.offer_id === item.sku) &&
        (!filter.visual_status_name || filter.visual_status_name === statusOf(account, item)) &&
        filter.return_schema.toUpperCase() === SCHEMA.toUpperCase();
      const found = account.orders.returnsByKey.range({ after: [keyOf(account, lastId), 0] }).filter(matches);
      const { items, hasNext } = takePage(found, account.orderPageSize(limit));
      return {
        returns: call.surviving(items).map((item) => row(account, item)),
        has_next: hasNext,
      };
    },
  },

  // Buyers' requests only, with no quantity and no word on further pages.
  "/v2/returns/rfbs/list": {
    role: "Returns",
    run(call) {
      const { filter, limit, last_id: lastId } = parseBody(rfbsRequest, call);
      const groups = filter.group_state.includes("all") ? [] : filter.group_state;
      const matches = (item: Return): boolean =>
        isRfbsReturn(account, item) &&
        item.cause === "buyer" &&
        within(item.atMs, filter.created_at) &&
        (!filter.posting_number || filter.posting_number === item.partId) &&
        (!filter.offer_id || filter.offer_id === item.sku) &&
        (groups.length === 0 || groups.includes(groupOf(account, item).toLowerCase()));
      const found = account.orders.returnsByKey.range({ after: [keyOf(account, lastId), 0] }).filter(matches);
      const { items } = takePage(found, account.orderPageSize(limit));
      return { returns: call.surviving(items).map((item) => rfbsRow(account, item)) };
    },
  },

  "/v2/returns/rfbs/get": {
    role: "Returns",
    run(call) {
      const item = rfbsReturn(account, parseBody(returnRequest, call).return_id);
      account.logOrderAct({ order: item.partId, step: "read" });
      const state = { state: rfbsStateOf(account, item) };
      return {
        returns: { ...rfbsFields(account, item), state, available_actions: actionsOf(account, item) },
      };
    },
  },

  "/v1/returns/rfbs/action/set": {
    role: "Returns",
    run(call) {
      const request = parseBody(actionRequest, call);
      const item = rfbsReturn(account, request.return_id);
      const isOffered = actionsOf(account, item).some(({ id }) => id === request.id);
      const act = { order: item.partId, step: `receive-return/${item.key}` };
      if (applies(account, call, act, isOffered ? undefined : "The action is not available"))
        account.table<boolean>("received-returns").put(item.key, true);
      return {};
    },
  },
});
