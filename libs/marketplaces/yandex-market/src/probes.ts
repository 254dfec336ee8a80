import { NotTried, type Probe } from "@shelfsync/ports";

import type { Api, PagedRead } from "./api";
import { catalogueRead } from "./catalogue";
import { missingScopes, tokenRead } from "./directory";
import {
  businessWarehousesRead,
  campaignWarehousesRead,
  isOpen,
  isOurs,
  isSellers,
  type Shop,
  shopsRead,
  type StockRoute,
} from "./layout";
import { fateOf, type Order, stateOf } from "./order";
import { ordersRead, rangeUpTo, recentlyChanged } from "./order-queries";
import { defaultPricesRead, quarantineRead, shopPricesRead } from "./price-queries";
import { DAY_MS } from "./quotas";
import { fateOfReturn, returnsRead, stateOfReturn } from "./returns";
import { type Settings, settingsRead } from "./settings";
import { stockRead } from "./stock-reader";

const B = "businesses/{businessId}";
const C = "campaigns/{campaignId}";
const ORDERS = "INVENTORY_AND_ORDER_PROCESSING_READ_ONLY";
const OFFERS = "OFFERS_AND_CARDS_MANAGEMENT";
const PRICING = "PRICING";

function needed<T>(found: T | undefined, what: string): T {
  if (found === undefined) throw new NotTried(`No ${what} was found to ask about`);
  return found;
}

const unknownStates = (states: readonly string[]): string[] =>
  [...new Set(states)].map((state) => `Shelfsync does not know the state ${state}`);

export function createProbes(api: Api): Probe[] {
  let settings: Settings = { shopPrices: true, subscription: "NONE" };
  let shops: Shop[] = [];
  let grouped = false;
  let route: StockRoute | undefined;
  let offerId: string | undefined;
  let order: Order | undefined;

  const firstPage = async <T>(read: PagedRead<T>): Promise<T[]> => (await api.call(read)).list.items;
  const anOffer = (): string[] => [needed(offerId, "offer")];
  /** For a probe that has nothing to add to the comparison of its reply. */
  const reading = (run: () => Promise<unknown>) => async (): Promise<undefined> => {
    await run();
  };
  const readingStock = (ofGroups: boolean): Probe["run"] =>
    reading(async () => {
      if (grouped !== ofGroups)
        throw new NotTried(`It is for a business ${ofGroups ? "with" : "without"} warehouse groups`);
      await api.call(stockRead(api, needed(route, "warehouse"), anOffer()));
    });

  return [
    {
      call: "POST /v2/auth/token",
      purpose: "The key's scopes",
      async run() {
        const scopes = await api.call(tokenRead);
        const missing = missingScopes(scopes);
        if (missing) throw missing;
        // No read would show this.
        const setsPrices = scopes.includes(PRICING) || scopes.includes("ALL_METHODS");
        return setsPrices ? [] : [`The key lacks ${PRICING}, so it cannot set prices`];
      },
    },
    {
      call: "GET /v2/campaigns",
      purpose: "Shops",
      async run() {
        const ours = (await firstPage(shopsRead)).filter((shop) => isOurs(api, shop));
        shops = ours.filter(isOpen);
        return ours.flatMap((shop) =>
          isOpen(shop) ? [] : `The API of shop ${shop.id} is ${shop.availability}`,
        );
      },
    },
    {
      call: `POST /v2/${B}/settings`,
      purpose: "Currency and subscription",
      run: reading(async () => (settings = await api.call(settingsRead(api)))),
    },
    {
      call: `POST /v2/${B}/warehouses`,
      purpose: "Warehouse groups",
      needs: ORDERS,
      run: reading(async () => {
        const warehouses = await firstPage(campaignWarehousesRead(api));
        grouped = warehouses.some((warehouse) => warehouse.groupInfo);
        const open = warehouses.find(({ campaignId }) => shops.some(({ id }) => id === campaignId));
        if (grouped && open) route = { warehouseId: open.id, campaignId: open.campaignId };
      }),
    },
    {
      call: `POST /v3/${B}/warehouses`,
      purpose: "Warehouses",
      needs: ORDERS,
      run: reading(async () => {
        if (grouped) throw new NotTried("It is for a business without warehouse groups");
        const [first] = await firstPage(businessWarehousesRead(api));
        route = first && { warehouseId: first.id };
      }),
    },
    {
      call: `POST /v2/${B}/offer-mappings`,
      purpose: "Offers",
      needs: OFFERS,
      run: reading(async () => (offerId = (await firstPage(catalogueRead(api, settings)))[0]?.offerId)),
    },
    { call: `POST /v3/${B}/offers/stocks`, purpose: "Stock", needs: OFFERS, run: readingStock(false) },
    {
      call: `POST /v2/${C}/offers/stocks`,
      purpose: "Stock of warehouse groups",
      needs: OFFERS,
      run: readingStock(true),
    },
    {
      call: `POST /v2/${B}/offer-prices`,
      purpose: "Prices",
      needs: PRICING,
      run: reading(async () => api.call(defaultPricesRead(api, settings, anOffer()))),
    },
    {
      call: `POST /v2/${C}/offer-prices`,
      purpose: "A shop's own prices",
      needs: PRICING,
      run: reading(async () => {
        if (!settings.shopPrices) throw new NotTried("The business has one price for all shops");
        await api.call(shopPricesRead(needed(shops[0], "shop").id, settings, anOffer()));
      }),
    },
    {
      call: `POST /v2/${B}/price-quarantine`,
      purpose: "Prices in quarantine",
      needs: PRICING,
      run: reading(() => api.call(quarantineRead(api, settings))),
    },
    {
      call: `POST /v1/${B}/orders`,
      purpose: "New and changed orders",
      needs: ORDERS,
      async run(now) {
        const orders = await firstPage(
          ordersRead(api, recentlyChanged(now.getTime() - 7 * DAY_MS, now.getTime())),
        );
        order = orders[0];
        return unknownStates(orders.filter((each) => fateOf(each) === "unknown").map(stateOf));
      },
    },
    {
      call: `POST /v1/${B}/orders`,
      purpose: "Orders by id",
      needs: ORDERS,
      async run(now) {
        const { orderId, creationDate = now } = needed(order, "order");
        const orders = await firstPage(
          ordersRead(api, { dates: rangeUpTo(creationDate.getTime()) }, [orderId]),
        );
        return orders.some((each) => each.orderId === orderId)
          ? []
          : ["A listed order is not found by its id"];
      },
    },
    {
      call: `GET /v2/${C}/returns`,
      purpose: "Returns",
      needs: ORDERS,
      async run(now) {
        const shop = needed(shops.find(isSellers), "shop");
        const rows = await firstPage(returnsRead(shop.id, now.getTime() - 30 * DAY_MS));
        return unknownStates(rows.filter((row) => fateOfReturn(row) === "unknown").map(stateOfReturn));
      },
    },
  ];
}
