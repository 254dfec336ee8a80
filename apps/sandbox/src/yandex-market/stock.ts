import { z } from "zod";

import { type Call, timeMs } from "../core/call";
import { levelOf, type Offer } from "../core/offers";
import { DAY_MS, MINUTE_MS } from "../core/time";
import { warehouseOf, WRONG_STOCK_API } from "./campaigns";
import { applyBatch, refusedWith, selectOffers } from "./catalogue";
import type { Business } from "./settings";
import {
  badRequest,
  itemsAsked,
  lengthOf,
  moscowTime,
  type Operations,
  type Page,
  parseInput,
  sku,
  success,
} from "./wire";

const RETURNS_WAREHOUSE_ID = 501;

const figure = z.object({ count: z.int().min(0).max(2_000_000_000), updatedAt: timeMs.optional() });
const inWarehouse = z.object({ partnerWarehouseId: z.int().positive() });
const stockItem = figure.extend({ sku, ...inWarehouse.shape });
const businessWrite = z.object({ skuItems: z.array(stockItem).min(1).max(2000) });
const campaignWrite = z.object({
  skus: z
    .array(z.object({ sku, items: z.tuple([figure]) }))
    .min(1)
    .max(2000),
});

function write(account: Business, call: Call, items: z.infer<typeof stockItem>[]): object {
  const nowMs = account.now();
  applyBatch(account, call, items, {
    skuOf: (item) => item.sku,
    keyOf: (item) => `${item.partnerWarehouseId} ${item.sku}`,
    objection({ updatedAt = nowMs }, offer) {
      if (updatedAt > nowMs) return { text: "should not be in the future" };
      if (updatedAt < nowMs - DAY_MS) return { text: "should not be older than a day" };
      return refusedWith(offer.refuseStock);
    },
    apply: ({ partnerWarehouseId: locationId, count: quantity }, offer) =>
      account.offers.acceptStock(call, { sku: offer.sku, locationId, quantity, includesReserved: false }),
  });
  return success();
}

/** An offer that never had stock in the warehouse has no row there. */
function read(account: Business, call: Call, locationId: number): Page<{ offerId: string }> {
  const matches = (offer: Offer): boolean => locationId in offer.levels;
  const selection = { maxIds: 500, maxLimit: 100, wholeByIds: true, matches } as const;
  const { items, paging } = selectOffers(account, call, selection);
  const rows = items.map((offer) => {
    const { quantity, reserved, updatedMs } = levelOf(offer, locationId);
    const stocks = [
      { type: "FIT", count: quantity + reserved },
      { type: "FREEZE", count: reserved },
      { type: "AVAILABLE", count: quantity },
    ].filter(({ count }) => count > 0 || account.behaviour.zeroStockTypes);
    return { offerId: offer.sku, stocks, updatedAt: moscowTime(updatedMs) };
  });
  return { items: rows, paging };
}

function checkWarehouse(account: Business, id: number): void {
  if (account.behaviour.warehouseGroups) throw badRequest(WRONG_STOCK_API);
  if (!account.locationById(id)) throw badRequest(`Warehouse '${id}' not found`);
}

export const stockOperations = (account: Business): Operations => ({
  "POST /v3/businesses/{id}/offers/stocks/update": {
    scope: "OFFERS_AND_CARDS_MANAGEMENT",
    writes: true,
    quota: { amount: 50, perMs: MINUTE_MS },
    run(call) {
      const { skuItems } = parseInput(businessWrite, call.body);
      for (const item of skuItems) checkWarehouse(account, item.partnerWarehouseId);
      return write(account, call, skuItems);
    },
  },

  "POST /v3/businesses/{id}/offers/stocks": {
    scope: "OFFERS_AND_CARDS_MANAGEMENT",
    quota: { amount: 500, perMs: MINUTE_MS },
    run(call) {
      const { partnerWarehouseId } = parseInput(inWarehouse, call.body);
      checkWarehouse(account, partnerWarehouseId);
      const { items, paging } = read(account, call, partnerWarehouseId);
      return success({ partnerWarehouseId, offers: items, paging });
    },
  },

  "PUT /v2/campaigns/{id}/offers/stocks": {
    scope: "OFFERS_AND_CARDS_MANAGEMENT",
    writes: true,
    quota: { amount: 100_000, perMs: MINUTE_MS, cost: (call) => lengthOf(call, "skus") ?? 1 },
    run(call, campaign) {
      const partnerWarehouseId = warehouseOf(campaign()).locationId;
      const { skus } = parseInput(campaignWrite, call.body);
      const items = skus.map((item) => ({ ...item.items[0], sku: item.sku, partnerWarehouseId }));
      return write(account, call, items);
    },
  },

  "POST /v2/campaigns/{id}/offers/stocks": {
    scope: "OFFERS_AND_CARDS_MANAGEMENT",
    quota: { amount: 100_000, perMs: MINUTE_MS, cost: itemsAsked },
    run(call, campaign) {
      const { id, locationId } = warehouseOf(campaign());
      const { items, paging } = read(account, call, locationId);
      // Yandex's own returns warehouse comes first, so that reading the wrong one shows.
      const returned = items
        .slice(0, 1)
        .map(({ offerId }) => ({ offerId, stocks: [{ type: "FIT", count: 1 }] }));
      const warehouses = [
        { warehouseId: RETURNS_WAREHOUSE_ID, offers: returned },
        { warehouseId: id, offers: items },
      ];
      return success({ warehouses: warehouses.filter(({ offers }) => offers.length > 0), paging });
    },
  },
});
