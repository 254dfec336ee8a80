import { lenient, listOf } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, recall } from "./api";
import { HOUR_MS, LIMITS } from "./limits";
import { type Store, storeWithId } from "./stores";

export const PARTICIPATIONS = "/sellers/v1/marketplaceParticipations";
const KEY = "stores";

const participationsSchema = z.object({
  payload: listOf(
    z.object({
      marketplace: z.object({ id: z.string() }),
      participation: lenient(z.object({ isParticipating: z.boolean() })),
    }),
  ),
});

export async function fetchStoreIds(api: Api): Promise<string[]> {
  const { payload } = await api.call(
    { method: "GET", path: PARTICIPATIONS, limits: [LIMITS.stores] },
    participationsSchema,
  );
  const ids = payload.items.flatMap(({ marketplace, participation }) =>
    participation?.isParticipating === false ? [] : marketplace.id,
  );
  await api.connection.cache.set(KEY, ids, HOUR_MS);
  return ids;
}

/** The seller's European stores but the home store, always in the same order. */
export async function furtherStores(api: Api): Promise<Store[]> {
  const ids = (await recall(api, KEY, z.array(z.string()))) ?? (await fetchStoreIds(api));
  return ids.toSorted().flatMap((id) => (id === api.home.id ? [] : (storeWithId(id) ?? [])));
}
