import type { OrderSnapshot } from "@shelfsync/domain";
import { type Address, lenient, refusedError } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId, resultOf } from "../api";
import { LIMITS } from "../limits";
import { withPatience } from "./patience";
import { orderPath, readOrder } from "./steps";

const SHOWS_BUYER = ["PROCESSING", "DELIVERY", "PICKUP"];

const text = lenient(z.string());
const addressSchema = z.object({
  country: text,
  postcode: text,
  city: text,
  district: text,
  street: text,
  house: text,
  block: text,
  apartment: text,
  entrance: text,
  entryphone: text,
  floor: text,
});
const place = lenient(z.object({ address: lenient(addressSchema) }));
const orderSchema = z.object({
  orderId: numericId,
  campaignId: numericId,
  programType: text,
  status: text,
  notes: text,
  delivery: z.object({ courier: place, pickup: place }),
});
const buyerSchema = resultOf(z.object({ lastName: text, firstName: text, middleName: text, phone: text }));

const joined = (separator: string, ...parts: (string | undefined)[]): string =>
  parts.filter(Boolean).join(separator);

/** In Russian, as the rest of the address is. */
function linesOf(at: z.infer<typeof addressSchema>): string[] {
  const named = (label: string, value: string | undefined): string | undefined =>
    value && `${label} ${value}`;
  return [
    joined(", ", at.street, named("д.", at.house), named("корп.", at.block), named("кв.", at.apartment)),
    joined(", ", named("подъезд", at.entrance), named("домофон", at.entryphone), named("этаж", at.floor)),
    joined(", ", at.district, at.city),
    joined(", ", at.country, at.postcode),
  ].filter(Boolean);
}

async function read(api: Api, { orderId, placedAt }: OrderSnapshot): Promise<Address> {
  const order = await readOrder(api, orderSchema, orderId, placedAt);
  if (!order) throw refusedError("unknown-order", "Yandex Market does not list the order");
  const at = order.delivery.courier?.address ?? order.delivery.pickup?.address;
  const lines = at ? linesOf(at) : [];
  if (lines.length === 0) throw refusedError("no-address", "Yandex Market shows no address for this order");
  const address = { lines, comment: order.notes };
  if (order.programType !== "DBS" || !SHOWS_BUYER.includes(order.status ?? "")) return address;

  const path = `${orderPath(order)}/buyer`;
  const buyer = await api.call({ method: "GET", path, limit: LIMITS.buyers, schema: buyerSchema });
  const name = joined(" ", buyer.lastName, buyer.firstName, buyer.middleName);
  return { ...address, name: name || undefined, phone: buyer.phone };
}

export const readAddress = (api: Api, order: OrderSnapshot): Promise<Address> =>
  withPatience((inTime) => inTime(read(api, order)));
