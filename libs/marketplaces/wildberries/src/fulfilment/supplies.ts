// The requests that read supplies.
import {
  ignore,
  isRefusal,
  lenient,
  listOf,
  type Printable,
  sizeOf,
  wireId,
  wireTime,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, noNextPage } from "../api";
import { MAX_ITEMS } from "../limits";
import { pngSticker } from "../stickers";
import type { Task } from "../task";
import { FIRST_PAGE } from "../task-queries";

const supplySchema = z.object({
  id: z.string().min(1),
  done: z.boolean(),
  name: lenient(z.string()),
  createdAt: lenient(wireTime),
  closedAt: lenient(wireTime),
  scanDt: lenient(z.string()),
  /** 0 while it is empty. */
  cargoType: lenient(z.int()),
  destinationOfficeId: lenient(wireId),
  shippingPointId: lenient(wireId.refine((id) => id !== "0")),
});
const pageSchema = z.object({ supplies: listOf(supplySchema), next: lenient(wireId) });

export type Supply = z.infer<typeof supplySchema>;

/** A supply does not say which warehouse it is from, so the names of ours do. */
export const supplyNameFor = ({ warehouseId, cargoType = 1, crossBorderType, options }: Task): string =>
  `Shelfsync ${warehouseId}/${cargoType}${crossBorderType ? " cross-border" : ""}${options?.isB2B ? " B2B" : ""}`;

export const warehouseInName = ({ name = "" }: Supply): string | undefined =>
  /^Shelfsync (\d+)\//.exec(name)?.[1];

export const supplyPath = (id: string, base = "/api/v3"): string =>
  `${base}/supplies/${encodeURIComponent(id)}`;

/** Undefined if it was deleted. */
export const supplyOf = (api: Api, id: string): Promise<Supply | undefined> =>
  api
    .get(supplyPath(id), supplySchema)
    .catch(ignore((error) => isRefusal(error, 404) && error.code === "NotFound"));

/** There is no filter, so these are all that the seller ever made. */
export async function allSupplies(api: Api): Promise<Supply[]> {
  const all: Supply[] = [];
  for (const asked = [FIRST_PAGE]; ;) {
    const query = { limit: MAX_ITEMS, next: asked.at(-1) ?? FIRST_PAGE };
    const { supplies, next = FIRST_PAGE } = await api.get("/api/v3/supplies", pageSchema, query);
    all.push(...supplies.items);
    if (sizeOf(supplies) === 0 || next === FIRST_PAGE) return all;
    if (asked.includes(next)) throw noNextPage("supplies");
    asked.push(next);
  }
}

export async function hasTasks(api: Api, { id }: Supply): Promise<boolean> {
  const path = `${supplyPath(id, "/api/marketplace/v3")}/order-ids`;
  return sizeOf((await api.get(path, z.object({ orderIds: listOf(wireId) }))).orderIds) > 0;
}

export async function barcodesOf(api: Api, ids: readonly string[]): Promise<Printable[]> {
  const files: Printable[] = [];
  for (const id of ids) {
    const { file } = await api.get(`${supplyPath(id)}/barcode`, z.object({ file: z.string().min(1) }), {
      type: "png",
    });
    files.push(pngSticker(file));
  }
  return files;
}
