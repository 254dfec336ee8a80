// The carrier and tracking number of an order that the seller delivers.
import type { ShipTerms } from "@shelfsync/domain";
import { clip, jsonInteger, listOf, refusedError, type WriteStep } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId, type Request, resultOf } from "../api";
import { cached } from "../cached";
import { LIMITS } from "../limits";
import { type FullOrder, orderPath, writeStep } from "./steps";

/** Our word for the seller's own couriers, who have no tracking. */
const OWN = "own";

const carrierSchema = z.object({ id: numericId, name: z.string() });
type Carrier = z.infer<typeof carrierSchema>;

export const carriersRead: Request<Carrier[]> = {
  method: "GET",
  path: "/v2/delivery/services",
  limit: LIMITS.carriers,
  schema: resultOf(z.object({ deliveryService: listOf(carrierSchema) }))
    .transform(({ deliveryService }) => deliveryService.items)
    .refine((carriers) => carriers.length > 0, "no delivery services"),
};

const plain = (name: string): string => name.trim().toLowerCase();

async function carrierId(api: Api, given: string): Promise<string> {
  const all = await cached(api, "carriers", z.array(carrierSchema), () => api.call(carriersRead)).get();
  const wanted = plain(given);
  const [match, ...others] = all.filter(({ id, name }) => id === wanted || plain(name) === wanted);
  if (match && others.length === 0) return match.id;
  const alike = all.filter(({ name }) => plain(name).includes(wanted));
  const examples = (alike.length > 0 ? alike : all).slice(0, 5).map(({ id, name }) => `${name} (${id})`);
  throw refusedError(
    "unknown-carrier",
    `"${clip(given)}" does not name one of Yandex Market's delivery services. Give a name or id, such as ${clip(examples.join(", "))}.`,
  );
}

/** Nothing if the order has its track or needs none. Throws a refusal if the terms will not do. */
export async function trackStep(
  api: Api,
  order: FullOrder,
  { carrier, trackingNumber }: ShipTerms,
): Promise<WriteStep | undefined> {
  const tracks = order.delivery.tracks ?? [];
  const trackCode = trackingNumber?.trim();
  if (!trackCode && (tracks.length > 0 || plain(carrier ?? "") === OWN)) return undefined;
  if (!carrier || !trackCode) {
    const message = `You deliver this order. Give a carrier and a tracking number, or only the carrier "${OWN}" for your own courier.`;
    throw refusedError("tracking-needed", message);
  }
  const id = await carrierId(api, carrier);
  if (tracks.some((track) => track.trackCode === trackCode && track.deliveryServiceId === id))
    return undefined;
  return writeStep(api, "track", {
    path: `${orderPath(order)}/delivery/track`,
    body: { trackCode, deliveryServiceId: jsonInteger(id) },
    limit: LIMITS.tracks,
  });
}
