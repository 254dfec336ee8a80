// A DBS buyer's address shows while the task is new and once it has ended, and the name and phone only in between.
import type { OrderSnapshot } from "@shelfsync/domain";
import {
  type Address,
  jsonInteger,
  lenient,
  listOf,
  refusedError,
  unlessMissing,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { isDbsOrder } from "../handling";
import { MAX_ITEMS } from "../limits";
import { LIST_PATHS } from "../task-queries";
import { ruleFor } from "../task-states";
import { readTask } from "./steps";

const text = lenient(z.string().min(1));
const placesSchema = z.object({
  orders: listOf(z.object({ id: wireId, address: lenient(z.object({ fullAddress: text })), comment: text })),
});
const buyersSchema = z.object({
  orders: listOf(
    z.object({
      orderID: wireId,
      firstName: text,
      fullName: text,
      replacementPhone: text,
      phone: text,
      phoneCode: lenient(z.int()),
    }),
  ),
});

async function placeOf(api: Api, { orderId, placedAt }: OrderSnapshot, isNew: boolean): Promise<Address> {
  const seconds = Math.floor(Number(placedAt) / 1000);
  const query = { limit: MAX_ITEMS, next: 0, dateFrom: seconds - 1, dateTo: seconds + 1 };
  const { orders } = await (isNew
    ? api.get(`${LIST_PATHS.dbs}/new`, placesSchema)
    : api.get(LIST_PATHS.dbs, placesSchema, query));
  const { address, comment } = orders.items.find(({ id }) => id === orderId) ?? {};
  if (!address?.fullAddress)
    throw refusedError("no-address", "Wildberries does not show this order's address");
  return { lines: [address.fullAddress], comment };
}

async function buyerOf(api: Api, id: string): Promise<Address> {
  const reply = await api
    .post(`${LIST_PATHS.dbs}/client`, { orders: [jsonInteger(id)] }, buyersSchema)
    .catch(unlessMissing);
  const buyer = reply?.orders.items.find(({ orderID }) => orderID === id);
  if (!buyer)
    throw refusedError(
      "no-address",
      "Wildberries hides the address of a confirmed order, so look in the portal",
    );
  const { fullName, firstName, replacementPhone, phone, phoneCode } = buyer;
  const spare = phone && phoneCode ? `${phone} ext. ${phoneCode}` : phone;
  return { name: fullName ?? firstName, phone: replacementPhone ?? spare, lines: [] };
}

export async function addressOf(api: Api, order: OrderSnapshot): Promise<Address> {
  if (!isDbsOrder(order))
    throw refusedError("no-address", "Wildberries delivers this order, and gives no address");
  const task = await readTask(api, order.orderId);
  if (task.state === "cancelled" || ruleFor(task) === "delivered") return placeOf(api, order, false);
  return task.supplierStatus === "new" ? placeOf(api, order, true) : buyerOf(api, order.orderId);
}
