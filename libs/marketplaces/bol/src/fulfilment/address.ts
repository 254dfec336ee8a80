import { type Address, lenient, refusedError } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { orderRequest } from "../order";

const text = lenient(z.string().trim());
const orderSchema = z.object({
  shipmentDetails: lenient(
    z.object({
      firstName: text,
      surname: text,
      company: text,
      pickupPointName: text,
      streetName: text,
      houseNumber: lenient(z.union([z.string(), z.int()]).transform(String)),
      houseNumberExtension: text,
      extraAddressInformation: text,
      zipCode: text,
      city: text,
      countryCode: text,
      deliveryPhoneNumber: text,
    }),
  ),
});

const joined = (...words: (string | undefined)[]): string | undefined =>
  words.filter(Boolean).join(" ") || undefined;

export async function readAddress(api: Api, orderId: string): Promise<Address> {
  const { shipmentDetails: to } = await api.read(orderRequest(orderId), orderSchema);
  if (!to?.streetName) throw refusedError("no-address", "bol shows no address for this order");
  const lines = [
    to.company,
    to.pickupPointName,
    joined(to.streetName, to.houseNumber, to.houseNumberExtension),
    to.extraAddressInformation,
    joined(to.zipCode, to.city),
    to.countryCode,
  ];
  return {
    name: joined(to.firstName, to.surname),
    phone: joined(to.deliveryPhoneNumber),
    lines: lines.flatMap((line) => joined(line) ?? []),
  };
}
