import { checkProbe, DAY_MS, needed, NotTried, type Probe, readProbe } from "@shelfsync/ports";

import type { Api, PagedRead } from "./api";
import { catalogueRead, type Settings, settingsRead } from "./catalogue";
import { missingScopes, tokenRead } from "./directory";
import { carriersRead } from "./fulfilment/track";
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
import { fateOf, stateOf } from "./order";
import type { Order } from "./order-schema";
import { ordersRead, rangeUpTo, recentlyChanged } from "./order-queries";
import { defaultPricesRead, quarantineRead, shopPricesRead } from "./price-queries";
import { fateOfReturn, returnsRead, stateOfReturn } from "./return-feed";
import { stockRead } from "./stock-reader";

const B = "businesses/{businessId}";
const C = "campaigns/{campaignId}";
const ORDERS = "INVENTORY_AND_ORDER_PROCESSING_READ_ONLY";
const OFFERS = "OFFERS_AND_CARDS_MANAGEMENT";
const PRICING = "PRICING";

const found = <T>(value: T | undefined, what: string): T =>
  needed(value, `No ${what} was found to ask about`);

const unknownStates = (states: readonly string[]): string[] =>
  states.map((state) => `Shelfsync does not know the state ${state}`);

export function createProbes(api: Api): Probe[] {
  let settings: Settings = { shopPrices: true, subscription: "NONE" };
  let shops: Shop[] = [];
  let grouped = false;
  let route: StockRoute | undefined;
  let offerId: string | undefined;
  let order: Order | undefined;

  const firstPage = async <T>(read: PagedRead<T>): Promise<T[]> => (await api.call(read)).list.items;
  const anOffer = (): string[] => [found(offerId, "offer")];

  async function readStock(ofGroups: boolean): Promise<void> {
    if (grouped !== ofGroups)
      throw new NotTried(`It is for a business ${ofGroups ? "with" : "without"} warehouse groups`);
    await api.call(stockRead(api, found(route, "warehouse"), anOffer()));
  }

  return [
    checkProbe("POST /v2/auth/token", "The key's scopes", undefined, async () => {
      const scopes = await api.call(tokenRead);
      const missing = missingScopes(scopes);
      if (missing) throw missing;
      // No read would show this.
      const setsPrices = scopes.includes(PRICING) || scopes.includes("ALL_METHODS");
      return setsPrices ? [] : [`The key lacks ${PRICING}, so it cannot set prices`];
    }),
    checkProbe("GET /v2/campaigns", "Shops", undefined, async () => {
      const ours = (await firstPage(shopsRead)).filter((shop) => isOurs(api, shop));
      shops = ours.filter(isOpen);
      return ours.flatMap((shop) =>
        isOpen(shop) ? [] : `The API of shop ${shop.id} is ${shop.availability}`,
      );
    }),
    readProbe(`POST /v2/${B}/settings`, "Currency and subscription", undefined, async () => {
      settings = await api.call(settingsRead(api));
    }),
    readProbe(`POST /v2/${B}/warehouses`, "Warehouse groups", ORDERS, async () => {
      const warehouses = await firstPage(campaignWarehousesRead(api));
      grouped = warehouses.some((warehouse) => warehouse.groupInfo);
      const open = warehouses.find(({ campaignId }) => shops.some(({ id }) => id === campaignId));
      if (grouped && open) route = { warehouseId: open.id, campaignId: open.campaignId };
    }),
    readProbe(`POST /v3/${B}/warehouses`, "Warehouses", ORDERS, async () => {
      if (grouped) throw new NotTried("It is for a business without warehouse groups");
      const [first] = await firstPage(businessWarehousesRead(api));
      route = first && { warehouseId: first.id };
    }),
    readProbe(`POST /v2/${B}/offer-mappings`, "Offers", OFFERS, async () => {
      offerId = (await firstPage(catalogueRead(api, settings)))[0]?.offerId;
    }),
    readProbe(`POST /v3/${B}/offers/stocks`, "Stock", OFFERS, () => readStock(false)),
    readProbe(`POST /v2/${C}/offers/stocks`, "Stock of warehouse groups", OFFERS, () => readStock(true)),
    readProbe(`POST /v2/${B}/offer-prices`, "Prices", PRICING, async () =>
      api.call(defaultPricesRead(api, settings, anOffer())),
    ),
    readProbe(`POST /v2/${C}/offer-prices`, "A shop's own prices", PRICING, async () => {
      if (!settings.shopPrices) throw new NotTried("The business has one price for all shops");
      await api.call(shopPricesRead(found(shops[0], "shop").id, settings, anOffer()));
    }),
    readProbe(`POST /v2/${B}/price-quarantine`, "Prices in quarantine", PRICING, () =>
      api.call(quarantineRead(api, settings)),
    ),
    checkProbe(`POST /v1/${B}/orders`, "New and changed orders", ORDERS, async (now) => {
      const lastWeek = recentlyChanged(now.getTime() - 7 * DAY_MS, now.getTime());
      const orders = await firstPage(ordersRead(api, lastWeek));
      order = orders[0];
      return unknownStates(orders.filter((each) => fateOf(each) === "unknown").map(stateOf));
    }),
    checkProbe(`POST /v1/${B}/orders`, "Orders by id", ORDERS, async (now) => {
      const { orderId, creationDate = now } = found(order, "order");
      const orders = await firstPage(
        ordersRead(api, { dates: rangeUpTo(creationDate.getTime()) }, [orderId]),
      );
      return orders.some((each) => each.orderId === orderId) ? [] : ["A listed order is not found by its id"];
    }),
    readProbe("GET /v2/delivery/services", "Carriers", undefined, () => api.call(carriersRead)),
    checkProbe(`GET /v2/${C}/returns`, "Returns", ORDERS, async (now) => {
      const shop = found(shops.find(isSellers), "shop");
      const rows = await firstPage(returnsRead(shop.id, now.getTime() - 30 * DAY_MS));
      return unknownStates(rows.filter((row) => fateOfReturn(row) === "unknown").map(stateOfReturn));
    }),
  ];
}
