import {
  dismissRequests,
  readReturns,
  rejection,
  validItems,
  writeBulk,
  type Database,
  type ParsedItems,
  type Verdict,
  type Verdicts,
} from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { keyBy } from "es-toolkit";
import { z } from "zod";

import type { OrderKey } from "../fields";
import { keyOfReturn } from "../returns";
import { reject } from "../stored-orders";
import type {
  answerItem,
  cancelItem,
  handOverItem,
  RequestReply,
  returnItem,
  ShipItem,
  shipItem,
} from "./items";
import { shipWish } from "./rules";
import { storeRequests } from "./store";

export { answerItem, cancelItem, handOverItem, requestReply, returnItem, shipItem } from "./items";

type Request<Schema extends z.ZodType> = (
  context: Context,
  tenantId: string,
  items: ParsedItems<z.output<Schema>>,
) => Promise<RequestReply>;

const orderIdOf = ({ orderId }: OrderKey): string => orderId;

export const shipOrders: Request<typeof shipItem> = (context, tenantId, items) =>
  storeRequests<ShipItem>(context, tenantId, items, {
    action: "ship",
    orderIdOf,
    wishOf: (item, order) => shipWish(item, order()),
  });

export const cancelOrders: Request<typeof cancelItem> = (context, tenantId, items) =>
  storeRequests<z.output<typeof cancelItem>>(context, tenantId, items, {
    action: "cancel",
    orderIdOf,
    wishOf: ({ account, ...terms }, order) => ({
      account,
      orderId: order().orderId,
      action: "cancel",
      terms,
    }),
  });

export const answerCancellations: Request<typeof answerItem> = (context, tenantId, items) =>
  storeRequests<z.output<typeof answerItem>>(context, tenantId, items, {
    action: "answer-cancellation",
    orderIdOf,
    wishOf: ({ account, ...terms }, order) => ({
      account,
      orderId: order().orderId,
      action: "answer-cancellation",
      terms,
    }),
  });

export const handOver: Request<typeof handOverItem> = (context, tenantId, items) =>
  storeRequests(context, tenantId, items, {
    action: "hand-over",
    orderIdOf: () => "",
    wishOf: ({ account, ...terms }) => ({
      account,
      orderId: "",
      action: "hand-over",
      terms,
      identity: terms.location,
    }),
  });

export const acceptReturns: Request<typeof returnItem> = async (context, tenantId, items) => {
  const returns = keyBy(await readReturns(context.database, tenantId, validItems(items)), keyOfReturn);
  return storeRequests(context, tenantId, items, {
    action: "accept-return",
    orderIdOf: (item) => returns[keyOfReturn(item)]?.orderId ?? "",
    wishOf(item) {
      const stored = returns[keyOfReturn(item)];
      if (!stored) throw reject("not-found", `There is no return ${item.returnId} on ${item.account}.`);
      const { account, orderId, returnId, lineId, quantity } = stored;
      const terms = { orderId, returnId, lineId, quantity };
      return { account, orderId, action: "accept-return", terms, identity: returnId };
    },
  });
};

export const requestKey = z.strictObject({ id: z.int().min(1) });

const DISMISSALS: Readonly<Record<string, Verdict>> = {
  refused: { status: "done" },
  done: rejection("done", "It has been carried out."),
  pending: rejection("sent", "It has been sent to the marketplace, and can no longer be withdrawn."),
};

export function dismissOrderRequests(
  database: Database,
  tenantId: string,
  items: ParsedItems<z.infer<typeof requestKey>>,
): Promise<Verdicts> {
  return writeBulk(database, items, ["id"], async (sql, batch) => {
    const stored = keyBy(
      await dismissRequests(
        sql,
        tenantId,
        batch.map(({ id }) => id),
      ),
      ({ id }) => id,
    );
    const missing = (id: number): Verdict => rejection("not-found", `There is no request ${id}.`);
    return new Map(batch.map((item) => [item, DISMISSALS[stored[item.id]?.state ?? ""] ?? missing(item.id)]));
  });
}
