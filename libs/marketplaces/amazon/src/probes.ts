import { NotTried, type Probe, VendorError } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, recall } from "./api";
import { lacksOurChannel, liveQuantity } from "./channels";
import { FEEDS, feedResultLink, feedStatus, LAST_FEED_KEY } from "./feeds";
import { addressOf } from "./files";
import { DAY_MS } from "./limits";
import { getListing, ITEMS, type Listing, search } from "./listings";
import { readOrder, type WireOrder } from "./order";
import { getOrder, ORDERS, searchOrders } from "./order-calls";
import { fetchStoreIds, PARTICIPATIONS } from "./participation";
import { fetchDefinition, PRODUCT_TYPES } from "./product-types";
import { LAST_REPORT_KEY, reportLink, REPORTS, reportStatus } from "./reports";

const LISTING_ROLE = "Product Listing";
const ORDER_ROLE = "Inventory and Order Tracking";
const PROCESSING_STATUSES = ["IN_QUEUE", "IN_PROGRESS", "DONE", "CANCELLED", "FATAL"];

function given<T>(value: T | undefined, why: string): T {
  if (value === undefined) throw new NotTried(why);
  return value;
}

const statusDifferences = (status: string): string[] =>
  PROCESSING_STATUSES.includes(status) ? [] : ["processingStatus has a value that Shelfsync does not know"];

const listingDifferences = (listings: readonly Listing[]): string[] =>
  listings.some((listing) => !lacksOurChannel(listing) && liveQuantity(listing) === undefined)
    ? ["A listing that the seller ships has no quantity in fulfillmentAvailability"]
    : [];

function linkDifferences(url: string): string[] {
  try {
    addressOf(url);
    return [];
  } catch (error) {
    if (error instanceof VendorError) return [error.message];
    throw error;
  }
}

export function createProbes(api: Api): Probe[] {
  const { home } = api;
  const found: { listing?: Listing; orderId?: string; reportFileId?: string; feedFileId?: string } = {};
  const orderDifferences = (orders: readonly WireOrder[], now: Date): string[] => [
    ...new Set(orders.flatMap((order) => readOrder(order, home, now).unclear?.message ?? [])),
  ];

  const stores: Probe = {
    call: `GET ${PARTICIPATIONS}`,
    purpose: "The seller's stores",
    needs: `${LISTING_ROLE} or Selling Partner Insights`,
    run: async () =>
      (await fetchStoreIds(api)).includes(home.id) || api.isTest ? [] : ["The home store is not among them"],
  };
  const others: Probe[] = [
    {
      call: `GET ${ITEMS}/{sellerId}`,
      purpose: "Stock, prices and content",
      needs: LISTING_ROLE,
      async run() {
        const { listings } = await search(api, home);
        found.listing = listings[0];
        return listingDifferences(listings);
      },
    },
    {
      call: `GET ${ITEMS}/{sellerId}/{sku}`,
      purpose: "One listing",
      needs: LISTING_ROLE,
      async run() {
        const listing = await getListing(
          api,
          home,
          given(found.listing, "No listing was found to ask about").sku,
        );
        return listing ? listingDifferences([listing]) : ["A listing that the search gave is not found"];
      },
    },
    {
      call: `GET ${PRODUCT_TYPES}/{productType}`,
      purpose: "What content and new listings must hold",
      needs: LISTING_ROLE,
      async run() {
        const productType = found.listing?.summaries[0]?.productType ?? "PRODUCT";
        return linkDifferences((await fetchDefinition(api, { productType, store: home })).link.resource);
      },
    },
    {
      call: `GET ${ORDERS}`,
      purpose: "New and changed orders",
      needs: ORDER_ROLE,
      async run(now) {
        const createdAfter = new Date(now.getTime() - 30 * DAY_MS).toISOString();
        const { orders } = await searchOrders(api, { createdAfter, maxResultsPerPage: 20 });
        found.orderId = orders.items[0]?.orderId;
        return orderDifferences(orders.items, now);
      },
    },
    {
      call: `GET ${ORDERS}/{orderId}`,
      purpose: "An open order",
      needs: ORDER_ROLE,
      run: async (now) =>
        orderDifferences([await getOrder(api, given(found.orderId, "No order was found to ask about"))], now),
    },
    {
      call: `GET ${REPORTS}/reports/{reportId}`,
      purpose: "The progress of a report of offers or returns",
      needs: ORDER_ROLE,
      async run() {
        const reportId = given(await recall(api, LAST_REPORT_KEY, z.string()), "No report was made lately");
        const { processingStatus, reportDocumentId } = await reportStatus(api, reportId);
        found.reportFileId = reportDocumentId;
        return statusDifferences(processingStatus);
      },
    },
    {
      call: `GET ${REPORTS}/documents/{reportDocumentId}`,
      purpose: "The link to a report",
      needs: ORDER_ROLE,
      run: async () =>
        linkDifferences(
          (await reportLink(api, given(found.reportFileId, "No finished report was found"))).url,
        ),
    },
    {
      call: `GET ${FEEDS}/feeds/{feedId}`,
      purpose: "The progress of a bulk write",
      needs: LISTING_ROLE,
      async run() {
        const feedId = given(await recall(api, LAST_FEED_KEY, z.string()), "No feed was sent lately");
        const { processingStatus, resultFeedDocumentId } = await feedStatus(api, feedId);
        found.feedFileId = resultFeedDocumentId;
        return statusDifferences(processingStatus);
      },
    },
    {
      call: `GET ${FEEDS}/documents/{feedDocumentId}`,
      purpose: "The link to a bulk write's result",
      needs: LISTING_ROLE,
      run: async () =>
        linkDifferences(
          (await feedResultLink(api, given(found.feedFileId, "No finished feed was found"))).url,
        ),
    },
  ];

  const untried = (): Promise<never> =>
    Promise.reject(new NotTried("Amazon's sandbox answers this only with its own examples"));
  return [stores, ...others.map((probe) => (api.isTest ? { ...probe, run: untried } : probe))];
}
