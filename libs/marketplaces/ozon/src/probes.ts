import { NotTried, type Probe } from "@shelfsync/ports";

import type { Api } from "./api";
import { createDirectory, readDetails, warehousePages } from "./directory";
import { readPosting } from "./posting";
import {
  byOrderNumbers,
  changedSince,
  DAY_MS,
  getPosting,
  orderNumberOf,
  placedSince,
  type Search,
  searchPage,
  unfulfilledSince,
} from "./posting-queries";
import { priceItems } from "./price-list";
import { productPages } from "./product-list";
import { memberPages, readPromotions } from "./promotions";
import { readFbsReturns, readRfbsReturns } from "./return-lists";
import { freeUnits, stockPages } from "./stock-reader";

const FEW = 10;
const MONTH_MS = 30 * DAY_MS;

function needed<T>(found: T | undefined, what: string): T {
  if (found === undefined) throw new NotTried(`No ${what} was found to ask about`);
  return found;
}

const messagesOf = (items: readonly ({ message: string } | undefined)[]): string[] => [
  ...new Set(items.flatMap((item) => item?.message ?? [])),
];

export function createProbes(api: Api): Probe[] {
  let offerId: string | undefined;
  let promotionId: string | undefined;
  let postingNumber: string | undefined;

  const postings = (path: string, purpose: string, plan: (nowMs: number) => Search[]): Probe => ({
    call: `POST ${path}`,
    purpose,
    needs: "Posting FBS",
    async run(now) {
      const page = await searchPage(api, needed(plan(now.getTime())[0], "period"), undefined, FEW);
      postingNumber ??= page.postings.items[0]?.posting_number;
      return messagesOf(page.postings.items.map((posting) => readPosting(posting, now).unclear));
    },
  });

  const returns = (path: string, purpose: string, read: typeof readFbsReturns): Probe => ({
    call: `POST ${path}`,
    purpose,
    needs: "Returns",
    async run(now) {
      const toMs = now.getTime();
      return messagesOf(
        (await read(api, { fromMs: toMs - MONTH_MS, toMs, lastId: "0", limit: FEW })).unclear,
      );
    },
  });

  /** A read of which the schema says all. */
  const plain = (
    call: string,
    purpose: string,
    needs: string | undefined,
    read: (now: Date) => Promise<unknown>,
  ): Probe => ({
    call,
    purpose,
    needs,
    run: (now) => read(now).then(() => undefined),
  });

  return [
    plain("POST /v1/roles", "The key's roles and expiry", undefined, (now) =>
      createDirectory(api).identify(now),
    ),
    plain("POST /v2/warehouse/list", "Warehouses", "Warehouse", () => warehousePages(api).next()),
    plain("POST /v3/product/list", "Offers", "Product", async () => {
      offerId = (await productPages(api, "ALL", FEW).next()).value?.items[0]?.offer_id;
    }),
    plain("POST /v3/product/info/list", "Titles and barcodes", "Product", async () =>
      readDetails(api, [needed(offerId, "offer")]),
    ),
    {
      call: "POST /v2/product/info/stocks-by-warehouse/fbs",
      purpose: "Stock read-back",
      needs: "Product",
      async run() {
        const { value: page } = await stockPages(api, [needed(offerId, "offer")]).next();
        const isOdd = page?.products.items.some((row) => freeUnits(row) === undefined);
        return isOdd ? ["products: a row lacks warehouse_id or free_stock"] : [];
      },
    },
    plain("POST /v5/product/info/prices", "Price read-back", "Product", async () =>
      priceItems(api, [needed(offerId, "offer")]).next(),
    ),
    plain("POST /v3/product/list", "Prices in quarantine", "Product", () =>
      productPages(api, "QUARANTINE", FEW).next(),
    ),
    plain("GET /v1/actions", "Promotions", "Actions", async () => {
      const promotions = await readPromotions(api);
      promotionId = (promotions.find((each) => each.participating_products_count) ?? promotions[0])?.id;
    }),
    plain("POST /v2/actions/products", "Products in a promotion", "Actions", async () =>
      memberPages(api, needed(promotionId, "promotion"), FEW).next(),
    ),
    postings("/v4/posting/fbs/list", "New orders", (nowMs) => placedSince(nowMs - MONTH_MS, nowMs)),
    postings("/v4/posting/fbs/list", "Changed orders", (nowMs) => changedSince(nowMs - MONTH_MS, nowMs)),
    postings("/v4/posting/fbs/unfulfilled/list", "Open orders", (nowMs) =>
      unfulfilledSince(nowMs - MONTH_MS, nowMs),
    ),
    postings("/v4/posting/fbs/list", "The postings of one order", (nowMs) => [
      byOrderNumbers([orderNumberOf(needed(postingNumber, "posting"))], nowMs),
    ]),
    {
      call: "POST /v3/posting/fbs/get",
      purpose: "One posting",
      needs: "Posting FBS",
      async run(now) {
        const posting = await getPosting(api, needed(postingNumber, "posting"));
        return posting
          ? messagesOf([readPosting(posting, now).unclear])
          : ["result: a listed posting is not given"];
      },
    },
    returns("/v1/returns/list", "FBS returns", readFbsReturns),
    returns("/v2/returns/rfbs/list", "rFBS returns", readRfbsReturns),
  ];
}
