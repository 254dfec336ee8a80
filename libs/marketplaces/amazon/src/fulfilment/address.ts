// The only place that asks Amazon for a buyer's data (G12).
import { type Address, ignore, isRefusal, lenient, refusedError } from "@shelfsync/ports";
import { compact } from "es-toolkit";
import { z } from "zod";

import type { Api } from "../api";
import { LIMITS } from "../limits";
import { getOrder, orderPath } from "../order";
import { isPending } from "../order-handling";

const ROLE_HELP =
  "The application needs the Direct-to-Consumer Delivery role, and then the seller's consent again";

const text = lenient(z.string());
const addressSchema = z.object({
  name: text,
  companyName: text,
  addressLine1: text,
  addressLine2: text,
  addressLine3: text,
  districtOrCounty: text,
  postalCode: text,
  city: text,
  stateOrRegion: text,
  countryCode: text,
  phone: text,
});
const recipientSchema = z.object({
  deliveryAddress: lenient(addressSchema),
  deliveryPreference: lenient(z.object({ addressInstruction: text })),
});
const replySchema = z.object({ order: z.object({ recipient: lenient(recipientSchema) }) });

export async function readAddress(api: Api, orderId: string): Promise<Address> {
  // This goes first, so that a denial of the next call is not for a bad token.
  if (isPending(await getOrder(api, orderId)))
    throw refusedError("on-hold", "Amazon gives the address once it has released the order");
  const request = { path: orderPath(orderId), query: { includedData: "RECIPIENT" }, limits: [LIMITS.order] };
  const reply = await api
    .call({ ...request, method: "GET", restricted: true }, replySchema)
    .catch(ignore((error) => isRefusal(error, 403)));
  if (!reply) throw refusedError("missing-role", `Amazon denies the address. ${ROLE_HELP}`);

  const { deliveryAddress: to, deliveryPreference } = reply.order.recipient ?? {};
  const street = compact([to?.addressLine1, to?.addressLine2, to?.addressLine3]);
  if (!to || street.length === 0)
    throw refusedError(
      "address-withheld",
      `Amazon leaves the street out. The order may be over. If not: ${ROLE_HELP}`,
    );
  const town = compact([to.postalCode, to.city]).join(" ");
  return {
    name: to.name,
    phone: to.phone,
    lines: compact([to.companyName, ...street, to.districtOrCounty, town, to.stateOrRegion, to.countryCode]),
    comment: deliveryPreference?.addressInstruction,
  };
}
