// A business's shops and warehouses, as the locations that stock writes and orders share.
import { lenient, listOf, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { allOf, type Api, numericId, type PagedRead, pageOf, resultOf } from "./api";
import { type Cached, cached } from "./cached";
import { LIMITS } from "./limits";

const shopSchema = z.object({
  id: z.string(),
  businessId: z.string().optional(),
  placementType: z.string().optional(),
  availability: z.string(),
});
const locationSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** One for each shop that ships from here, where Yandex names the shop. */
  warehouses: z.array(z.object({ id: z.string(), campaignId: z.string().optional() })),
});
const layoutSchema = z.object({
  /** With any warehouse group, stock goes through the campaigns (v2), and else through the business (v3). */
  grouped: z.boolean(),
  shops: z.array(shopSchema),
  /** Our locations: each is a warehouse or a group. */
  places: z.array(locationSchema),
});
export type Shop = z.infer<typeof shopSchema>;
type StockLocation = z.infer<typeof locationSchema>;
export type Layout = z.infer<typeof layoutSchema>;

const campaignSchema = z
  .object({
    id: numericId,
    business: lenient(z.object({ id: wireId })),
    placementType: lenient(z.string()),
    apiAvailability: lenient(z.string()),
  })
  .transform(({ id, business, placementType, apiAvailability = "AVAILABLE" }): Shop => ({
    id,
    businessId: business?.id,
    placementType,
    availability: apiAvailability,
  }));
const named = z.object({ id: numericId, name: lenient(z.string()) });
const campaignWarehouseSchema = named.extend({ campaignId: numericId, groupInfo: named.nullish() });
const businessWarehouseSchema = named.extend({
  models: listOf(z.object({ campaignId: lenient(numericId) })),
});

/** The shops of every business that the key can see. */
export const shopsRead: PagedRead<Shop> = {
  method: "GET",
  path: "/v2/campaigns",
  query: { limit: 100 },
  limit: LIMITS.campaigns,
  schema: pageOf("campaigns", campaignSchema),
};

const WAREHOUSE_PAGE = { query: { limit: 30 }, body: {} };

export const campaignWarehousesRead = (api: Api): PagedRead<z.infer<typeof campaignWarehouseSchema>> => ({
  ...WAREHOUSE_PAGE,
  path: `/v2/${api.business}/warehouses`,
  limit: LIMITS.campaignWarehouses,
  schema: resultOf(pageOf("warehouses", campaignWarehouseSchema)),
});

export const businessWarehousesRead = (api: Api): PagedRead<z.infer<typeof businessWarehouseSchema>> => ({
  ...WAREHOUSE_PAGE,
  path: `/v3/${api.business}/warehouses`,
  limit: LIMITS.businessWarehouses,
  schema: resultOf(pageOf("warehouses", businessWarehouseSchema)),
});

export const isOpen = (shop: Shop): boolean => shop.availability === "AVAILABLE";

export const isFulfilledByYandex = (model: string | undefined): boolean =>
  model === "FBY" || model === "LAAS";

/** The seller ships its orders. */
export const isSellers = (shop: Shop): boolean => !isFulfilledByYandex(shop.placementType);

export const isOurs = (api: Api, shop: Shop): boolean =>
  (shop.businessId ?? api.businessId) === api.businessId;

async function discover(api: Api): Promise<Layout> {
  const shops = (await allOf(api, shopsRead)).items.filter((shop) => isOurs(api, shop));
  const { items: ofCampaigns } = await allOf(api, campaignWarehousesRead(api));

  if (ofCampaigns.some((warehouse) => warehouse.groupInfo)) {
    const byLocation = Map.groupBy(ofCampaigns, ({ id, groupInfo }) =>
      groupInfo ? `group-${groupInfo.id}` : id,
    );
    const places = [...byLocation].map(([id, members]) => ({
      id,
      name: (members[0]?.groupInfo ?? members[0])?.name ?? id,
      warehouses: members.map((member) => ({ id: member.id, campaignId: member.campaignId })),
    }));
    return { grouped: true, shops, places };
  }

  const { items: ofBusiness } = await allOf(api, businessWarehousesRead(api));
  const places = ofBusiness.map(({ id, name = id, models }) => {
    // The newer list may leave a shop out, and the older one never does.
    const links = [...models.items, ...ofCampaigns.filter((warehouse) => warehouse.id === id)];
    const campaignIds = new Set(links.map((link) => link.campaignId));
    return { id, name, warehouses: [...campaignIds].map((campaignId) => ({ id, campaignId })) };
  });
  return { grouped: false, shops, places };
}

export const layoutOf = (api: Api): Cached<Layout> =>
  cached(api, "layout", layoutSchema, () => discover(api));

export interface StockRoute {
  readonly warehouseId: string;
  /** Set where stock goes through a campaign. */
  readonly campaignId?: string;
}

/** Any one warehouse stands for its group, so one whose shop is open is preferred. */
export function stockRoute({ grouped, shops, places }: Layout, location: string): StockRoute | undefined {
  const found = places.find(({ id }) => id === location);
  if (!found) return undefined;
  if (!grouped) return { warehouseId: found.id };
  const open = found.warehouses.find(({ campaignId }) =>
    shops.some((shop) => shop.id === campaignId && isOpen(shop)),
  );
  const warehouse = open ?? found.warehouses[0];
  return warehouse && { warehouseId: warehouse.id, campaignId: warehouse.campaignId };
}

/** The layout, refreshed if it lacks one of these locations. */
export async function layoutWith(source: Cached<Layout>, locations: readonly string[]): Promise<Layout> {
  const layout = await source.get();
  const knowsAll = locations.every((location) => layout.places.some(({ id }) => id === location));
  return knowsAll ? layout : source.refresh("location");
}

/** An order names its warehouse "in the shop's system", which need not be Yandex's id, so the shop counts first. */
export function locationOfOrder(
  { places }: Layout,
  campaignId: string,
  warehouseId?: string,
): StockLocation | undefined {
  const ofShop = places.filter(({ warehouses }) => warehouses.some((each) => each.campaignId === campaignId));
  if (ofShop.length === 1) return ofShop[0];
  return (ofShop.length > 0 ? ofShop : places).find((each) =>
    each.warehouses.some(({ id }) => id === warehouseId),
  );
}
