// A business's shops and warehouses. Each location is a warehouse with an FBS shop, or a DBS shop if the seller
// delivers from it. With `warehouseGroups`, the first location also has a DBS warehouse, in one group with its own.
// An FBY and a LaaS shop are always there.
import { HOUR_MS } from "../core/time";
import type { Business, Campaign } from "./settings";
import { badRequest, CURRENCY, type Operations, pageOfList, pagingOf, success } from "./wire";

// Keeps the kinds of id apart, so that sending one for another finds nothing.
const ID_STEP = 1_000_000_000;
const HOURLY = { amount: 100, perMs: HOUR_MS };

export const WRONG_STOCK_API = "The method is not available for a business with warehouse groups";

export function campaignsOf(account: Business): Campaign[] {
  const { row, behaviour } = account;
  const own = row.locations.flatMap(({ id, name }, index): Omit<Campaign, "apiAvailability">[] => {
    const model = account.sellerDelivers(id) ? "DBS" : "FBS";
    if (index > 0 || !behaviour.warehouseGroups)
      return [{ id: ID_STEP + id, placementType: model, warehouse: { id, name, locationId: id } }];
    return ([model, "DBS"] as const).map((placementType, member) => ({
      id: (1 + member) * ID_STEP + id,
      placementType,
      warehouse: {
        id: (5 + member) * ID_STEP + id,
        name: `${name} ${placementType}`,
        locationId: id,
        groupInfo: { id, name },
      },
    }));
  });
  const fulfilled = (["FBY", "LAAS"] as const).map((placementType, index) => ({
    id: (3 + index) * ID_STEP + Number(row.sellerId),
    placementType,
  }));
  return [...own, ...fulfilled].map((campaign, index) => ({
    ...campaign,
    apiAvailability: index < behaviour.disabledShops ? "DISABLED_BY_INACTIVITY" : "AVAILABLE",
  }));
}

export function campaignOperations(account: Business): Operations {
  const business = { id: Number(account.row.sellerId), name: account.row.name };
  const withWarehouses = (): Required<Campaign>[] =>
    campaignsOf(account).flatMap(({ warehouse, ...rest }) => (warehouse ? [{ ...rest, warehouse }] : []));

  return {
    "POST /v2/auth/token": {
      quota: HOURLY,
      run: () => success({ apiKey: { name: "sandbox", authScopes: account.behaviour.scopes } }),
    },
    "GET /v2/campaigns": {
      quota: { amount: 1000, perMs: HOUR_MS },
      run(call) {
        const { items, paging } = pageOfList(campaignsOf(account), pagingOf(call, 100, 100));
        const campaigns = items.map(({ id, placementType, apiAvailability }) => ({
          id,
          business,
          placementType,
          apiAvailability,
        }));
        return { campaigns, paging };
      },
    },
    "POST /v2/businesses/{id}/settings": {
      quota: HOURLY,
      run: () =>
        success({
          info: business,
          settings: { onlyDefaultPrice: account.behaviour.onlyDefaultPrice, currency: CURRENCY },
          subscriptionLevel: account.behaviour.subscription,
        }),
    },
    "POST /v2/businesses/{id}/warehouses": {
      scope: "INVENTORY_AND_ORDER_PROCESSING",
      quota: HOURLY,
      run(call) {
        const { items, paging } = pageOfList(withWarehouses(), pagingOf(call, 30, 15));
        const warehouses = items.map(({ id: campaignId, warehouse: { id, name, groupInfo } }) => ({
          id,
          name,
          campaignId,
          express: false,
          groupInfo,
        }));
        return success({ warehouses, paging });
      },
    },
    "POST /v3/businesses/{id}/warehouses": {
      scope: "INVENTORY_AND_ORDER_PROCESSING",
      quota: HOURLY,
      run(call) {
        const separate = withWarehouses().filter(({ warehouse }) => !warehouse.groupInfo);
        const { items, paging } = pageOfList(separate, pagingOf(call, 30, 15));
        const warehouses = items.map(({ id, placementType, apiAvailability, warehouse }) => ({
          id: warehouse.id,
          name: warehouse.name,
          models: [
            {
              placementType,
              apiAvailability,
              campaignId: account.behaviour.warehousesNameShops ? id : undefined,
            },
          ],
        }));
        return success({ warehouses, paging });
      },
    },
  };
}

export function warehouseOf({ warehouse }: Campaign): NonNullable<Campaign["warehouse"]> {
  if (!warehouse) throw badRequest("Campaign type is not allowed. Allowed campaign types: 'FBS, DBS'");
  return warehouse;
}
