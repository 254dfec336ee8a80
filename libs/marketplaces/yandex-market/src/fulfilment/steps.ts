// Reading one order, and the pieces that the actions' steps are made of.
import {
  type Attempt,
  clip,
  isNumericId,
  lenient,
  type NextStep,
  refusedError,
  type RequestStep,
  unknownError,
  VendorError,
  type WriteStep,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId, okSchema, pageOf, type Request } from "../api";
import { LIMITS } from "../limits";
import { fateOf, stateOf } from "../order";
import { deliverySchema, itemSchema, orderSchema } from "../order-schema";
import { ordersRead, rangeUpTo } from "../order-queries";

const UNLISTED_RETRY_MS = 10_000;

const text = lenient(z.string());
const instanceSchema = z.object({ cis: text, uin: text, rnpt: text, gtd: text, countryCode: text });
const boxItemSchema = z.object({
  id: numericId,
  fullCount: lenient(z.int()),
  partialCount: lenient(z.object({ current: z.int(), total: z.int() })),
  instances: z.array(instanceSchema).nullish(),
});
export type Instance = z.infer<typeof instanceSchema>;
export type BoxItem = z.infer<typeof boxItemSchema>;

/** Stricter than the feed's: boxes or tracks that were misread as missing would be written again. */
const fullOrderSchema = orderSchema.extend({
  campaignId: numericId,
  items: z
    .array(
      itemSchema.extend({
        id: numericId,
        instances: z.array(instanceSchema.extend({ cisFull: text })).nullish(),
      }),
    )
    .min(1),
  delivery: deliverySchema.extend({
    type: text,
    boxesLayout: z
      .array(z.object({ barcode: text, items: z.array(boxItemSchema) }))
      .nullish()
      .transform((boxes) => boxes ?? undefined),
    tracks: z.array(z.object({ trackCode: text, deliveryServiceId: numericId })).nullish(),
  }),
});
export type FullOrder = z.infer<typeof fullOrderSchema>;
export type FullItem = FullOrder["items"][number];

export const refused = (code: string, message: string): RequestStep => ({ status: "refused", code, message });

export const done = (code: string, message: string): RequestStep => ({ status: "done", code, message });

export async function readOrder<Order extends { orderId: string }>(
  api: Api,
  schema: z.ZodType<Order>,
  orderId: string,
  placedAt: Date,
): Promise<Order | undefined> {
  if (!isNumericId(orderId))
    throw refusedError("unknown-order", "An order's id at Yandex Market is a number");
  const read = ordersRead(api, { dates: rangeUpTo(placedAt.getTime()) }, [orderId]);
  const { list } = await api.call({ ...read, schema: pageOf("orders", schema) });
  const [unreadable] = list.unreadable;
  if (unreadable) throw unknownError("unreadable-order", `The order is unreadable (${unreadable.problem})`);
  return list.items.find((order) => order.orderId === orderId);
}

/** Makes an action that starts from the order as it is now, in a state that we know. */
export function onOrder<Terms extends { readonly orderId: string }>(
  api: Api,
  next: (order: FullOrder, terms: Terms, attempt: Attempt) => RequestStep | Promise<RequestStep>,
): NextStep<Terms> {
  return async (terms, attempt) => {
    const { stored, now, sent } = attempt;
    const order = await readOrder(api, fullOrderSchema, terms.orderId, stored?.placedAt ?? now);
    if (!order) {
      const message = "Yandex Market does not list the order";
      if (!stored && sent.length === 0) return refused("unknown-order", message);
      return { status: "waiting", code: "not-listed", message, retryInMs: UNLISTED_RETRY_MS };
    }
    if (fateOf(order) !== "unknown") return next(order, terms, attempt);
    const state = clip(stateOf(order));
    return refused("unknown-state", `Shelfsync does not know the state ${state}. Use the portal.`);
  };
}

export const orderPath = ({ campaignId, orderId }: { campaignId: string; orderId: string }): string =>
  `/v2/campaigns/${campaignId}/orders/${orderId}`;

/** A key that only reads orders is enough for stock, so this ends the one request and leaves the account working. */
export function refuseMissingScope(error: unknown): never {
  if (error instanceof VendorError && error.kind === "account" && /scope/i.test(error.message))
    throw refusedError("missing-scope", "The Yandex Market key lacks INVENTORY_AND_ORDER_PROCESSING");
  throw error;
}

type Write = Omit<Request<unknown>, "schema"> & Partial<Pick<Request<unknown>, "schema">>;

export const writeStep = (api: Api, name: string, request: Write): WriteStep => ({
  status: "write",
  name,
  async send(send) {
    await api.call({ schema: okSchema, ...request }, send).catch(refuseMissingScope);
  },
});

const STATUSES = {
  ready: { status: "PROCESSING", substatus: "READY_TO_SHIP" },
  dispatch: { status: "DELIVERY" },
  cancel: { status: "CANCELLED", substatus: "SHOP_FAILED" },
};

export const statusStep = (api: Api, order: FullOrder, name: keyof typeof STATUSES): WriteStep =>
  writeStep(api, name, {
    method: "PUT",
    path: `${orderPath(order)}/status`,
    body: { order: STATUSES[name] },
    limit: LIMITS.orderStatus,
    schema: z.object({}),
  });
