import { type Address, lenient, orEmpty, refusedError } from "@shelfsync/ports";
import { compact } from "es-toolkit";
import { z } from "zod";

import type { Api } from "../api";
import { GET_PATH } from "../posting-queries";

const text = lenient(z.string().trim().min(1));
const personSchema = z.object({ name: text, phone: text });
const placeSchema = z.object({
  address_tail: text,
  district: text,
  city: text,
  region: text,
  zip_code: text,
  country: text,
  comment: text,
});
const replySchema = z.object({
  result: z.object({
    addressee: orEmpty(personSchema.extend({ pin: text })),
    customer: orEmpty(personSchema.extend({ address: orEmpty(placeSchema) })),
  }),
});

export async function address(api: Api, postingNumber: string): Promise<Address> {
  const { addressee, customer } = (await api.post(GET_PATH, { posting_number: postingNumber }, replySchema))
    .result;
  const {
    address_tail: street,
    district,
    city,
    region,
    zip_code: postcode,
    country,
    comment,
  } = customer.address;
  if (street === undefined) throw refusedError("no-address", "Ozon gives no address for this posting");
  // The number is a stand-in, which may need an extension.
  const phone = addressee.phone && compact([addressee.phone, addressee.pin]).join(" ext. ");
  return {
    name: addressee.name ?? customer.name,
    phone: phone ?? customer.phone,
    lines: [...new Set(compact([street, district, city, region, postcode, country]))],
    comment,
  };
}
