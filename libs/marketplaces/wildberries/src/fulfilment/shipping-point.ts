// Where a supply is taken. A seller in Russia must say so before closing it.
import {
  clip,
  hasKind,
  ignore,
  jsonInteger,
  lenient,
  listOf,
  refusedError,
  unknownError,
  VendorError,
  wireId,
  type WriteStep,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, parseAnswer } from "../api";
import { moscowDate } from "../return-feed";
import { itemErrorSchema, itemFailure } from "./steps";
import { type Supply, supplyPath } from "./supplies";

const MOST_CHOICES = 10;
/** Sorting centres and warehouses. The other kinds need boxes, which we do not make. */
const OFFICE_TYPES = "sc,sw";

const officesSchema = listOf(z.object({ id: wireId, city: z.string() }));
const pointsSchema = z.object({
  shippingPoints: listOf(
    z.object({ id: wireId, name: z.string(), address: z.string(), available: lenient(z.boolean()) }),
  ),
});
const resultsSchema = z.object({
  results: listOf(
    z.object({ supplyId: z.string(), success: lenient(z.boolean()), error: lenient(itemErrorSchema) }),
  ),
});

/** Those in the city of the office that the supply is bound for. */
async function choicesFor(api: Api, supply: Supply, now: Date): Promise<string[]> {
  const offices = await api.get("/api/v3/offices", officesSchema);
  const city = offices.items.find(({ id }) => id === supply.destinationOfficeId)?.city;
  if (!city) return [];
  const path = `${supplyPath(supply.id, "/api/marketplace/v3/fbs")}/shipping-points`;
  const query = { city, officeType: OFFICE_TYPES, shippingDt: moscowDate(Number(now)) };
  const points = (await api.get(path, pointsSchema, query)).shippingPoints.items;
  return points
    .filter(({ available }) => available !== false)
    .map(({ id, name, address }) => clip(`${id} (${name}, ${address})`));
}

/** The refusal stands even if the choices cannot be read. */
export async function pointNeeded(api: Api, supply: Supply, now: Date, why: string): Promise<VendorError> {
  const choices =
    (await choicesFor(api, supply, now).catch(ignore((error) => error instanceof VendorError))) ?? [];
  const more = choices.length > MOST_CHOICES ? "; or another from the portal" : "";
  const advice =
    choices.length > 0
      ? `: ${choices.slice(0, MOST_CHOICES).join("; ")}${more}`
      : ", or choose it in the portal";
  return refusedError("drop-off-point-needed", `${why}. Give the drop-off point of ${supply.id}${advice}`);
}

/** The seller takes it there today. */
export const setPoint = (api: Api, supply: Supply, pointId: string, now: Date): WriteStep => ({
  status: "write",
  name: `point/${supply.id}`,
  async send(send) {
    const path = "/api/marketplace/v3/fbs/supplies/shipping-method";
    const shipping = {
      shippingPointId: jsonInteger(pointId),
      shippingDt: moscowDate(Number(now)),
      shippingType: "selfShipping",
    };
    const reply = await api.exchange(
      { method: "PATCH", path, body: { data: [{ supplyId: supply.id, ...shipping }] } },
      send,
    );
    const result = parseAnswer(path, resultsSchema, reply).results.items.find(
      ({ supplyId }) => supplyId === supply.id,
    );
    if (result?.success) return;
    if (!result?.error) throw unknownError("no-verdict", `Wildberries ${path} said nothing of the supply`);
    const error = itemFailure(`take the point ${pointId}`, result.error);
    throw hasKind(error, "refused") ? await pointNeeded(api, supply, now, error.message) : error;
  },
});
