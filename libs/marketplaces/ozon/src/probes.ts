import { checkProbe, DAY_MS, needed, type Probe, readProbe } from "@shelfsync/ports";
import { compact } from "es-toolkit";

import type { Api } from "./api";
import { cancellationRequests } from "./cancellation-requests";
import { createDirectory, productPages, readDetails, warehousePages } from "./directory";
import { readMethods } from "./fulfilment/hand-over";
import { readPosting } from "./posting";
import {
  byOrderNumbers,
  changedSince,
  getPosting,
  orderNumberOf,
  placedSince,
  type Search,
  searchPage,
  unfulfilledSince,
} from "./posting-queries";
import { priceItems } from "./price-list";
import { memberPages, readPromotions } from "./price-reader";
import { readFbsReturns, readRfbsReturns } from "./return-feed";
import { freeUnits, stockPages } from "./stock";

const FEW = 10;
const MONTH_MS = 30 * DAY_MS;

const found = <T>(value: T | undefined, what: string): T =>
  needed(value, `No ${what} was found to ask about`);

export function createProbes(api: Api): Probe[] {
  let offerId: string | undefined;
  let promotionId: string | undefined;
  let postingNumber: string | undefined;

  const anOffer = (): string[] => [found(offerId, "offer")];

  const postings = (path: string, purpose: string, plan: (nowMs: number) => Search[]): Probe =>
    checkProbe(`POST ${path}`, purpose, "Posting FBS", async (now) => {
      const page = await searchPage(api, found(plan(now.getTime())[0], "period"), undefined, FEW);
      postingNumber ??= page.postings.items[0]?.posting_number;
      return page.postings.items.flatMap((posting) => readPosting(posting, now).unclear?.message ?? []);
    });

  const returns = (path: string, purpose: string, read: typeof readFbsReturns): Probe =>
    checkProbe(`POST ${path}`, purpose, "Returns", async (now) => {
      const toMs = now.getTime();
      const { unclear } = await read(api, { fromMs: toMs - MONTH_MS, toMs, lastId: "0", limit: FEW });
      return unclear.map(({ message }) => message);
    });

  return [
    readProbe("POST /v1/roles", "The key's roles and expiry", undefined, (now) =>
      createDirectory(api).identify(now),
    ),
    readProbe("POST /v2/warehouse/list", "Warehouses", "Warehouse", () => warehousePages(api).next()),
    readProbe("POST /v3/product/list", "Offers", "Product", async () => {
      offerId = (await productPages(api, "ALL", FEW).next()).value?.items[0]?.offer_id;
    }),
    readProbe("POST /v3/product/info/list", "Titles and barcodes", "Product", async () =>
      readDetails(api, anOffer()),
    ),
    checkProbe("POST /v2/product/info/stocks-by-warehouse/fbs", "Stock read-back", "Product", async () => {
      const { value: page } = await stockPages(api, anOffer()).next();
      const isOdd = page?.products.items.some((row) => freeUnits(row) === undefined);
      return isOdd ? ["products: a row lacks warehouse_id or free_stock"] : [];
    }),
    readProbe("POST /v5/product/info/prices", "Price read-back", "Product", async () =>
      priceItems(api, anOffer()).next(),
    ),
    readProbe("POST /v3/product/list", "Prices in quarantine", "Product", () =>
      productPages(api, "QUARANTINE", FEW).next(),
    ),
    readProbe("GET /v1/actions", "Promotions", "Actions", async () => {
      const promotions = await readPromotions(api);
      promotionId = (promotions.find((each) => each.participating_products_count) ?? promotions[0])?.id;
    }),
    readProbe("POST /v2/actions/products", "Products in a promotion", "Actions", async () =>
      memberPages(api, found(promotionId, "promotion"), FEW).next(),
    ),
    postings("/v4/posting/fbs/list", "New orders", (nowMs) => placedSince(nowMs - MONTH_MS, nowMs)),
    postings("/v4/posting/fbs/list", "Changed orders", (nowMs) => changedSince(nowMs - MONTH_MS, nowMs)),
    postings("/v4/posting/fbs/unfulfilled/list", "Open orders", (nowMs) =>
      unfulfilledSince(nowMs - MONTH_MS, nowMs),
    ),
    postings("/v4/posting/fbs/list", "The postings of one order", (nowMs) => [
      byOrderNumbers([orderNumberOf(found(postingNumber, "posting"))], nowMs),
    ]),
    checkProbe("POST /v3/posting/fbs/get", "One posting", "Posting FBS", async (now) => {
      const posting = await getPosting(api, found(postingNumber, "posting"));
      if (!posting) return ["result: a listed posting is not given"];
      return compact([readPosting(posting, now).unclear?.message]);
    }),
    readProbe("POST /v2/conditional-cancellation/list", "Buyers' requests to cancel", "Posting FBS", () =>
      cancellationRequests(api),
    ),
    readProbe("POST /v2/carriage/delivery/list", "Today's carriages", "Posting FBS", () =>
      readMethods(api, undefined),
    ),
    returns("/v1/returns/list", "FBS returns", readFbsReturns),
    returns("/v2/returns/rfbs/list", "rFBS returns", readRfbsReturns),
  ];
}
