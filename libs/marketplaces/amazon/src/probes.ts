import {
  checkProbe,
  DAY_MS,
  isoTime,
  needed,
  NotTried,
  type Probe,
  readCache,
  VendorError,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { lacksOurChannel, liveQuantity } from "./channels";
import { feedResultLink, FEEDS, feedStatus, LAST_FEED_KEY } from "./feeds";
import { addressOf, download, type Link } from "./files";
import { fetchStoreIds, getListing, ITEMS, type Listing, PARTICIPATIONS, search } from "./listings";
import { getOrder, ORDERS, searchOrders, type WireOrder } from "./order";
import { readOrder } from "./order-reading";
import { type Definition, downloadSchema, fetchDefinition, PRODUCT_TYPES } from "./product-types";
import { LAST_REPORT_KEY, lastReportSchema, parseRows, reportLink, REPORTS, reportStatus } from "./reports";
import { compileSchema } from "./schema-check";

// The names of these roles have not been checked against a live application.
const LISTING_ROLE = "Product Listing";
const ORDER_ROLE = "Inventory and Order Tracking";
const PROCESSING_STATUSES = ["IN_QUEUE", "IN_PROGRESS", "DONE", "CANCELLED", "FATAL"];
const FILE_FAULTS = ["bad-checksum", "unreadable-schema", "unreadable-file", "unreadable-report"];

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

/** What is wrong with a file that arrived is a difference. One that does not arrive is a failure. */
const fileProbe = (link: string, purpose: string, read: () => Promise<void>): Probe =>
  checkProbe(`GET ${link}`, purpose, undefined, async () => {
    try {
      await read();
      return [];
    } catch (error) {
      if (error instanceof VendorError && FILE_FAULTS.includes(error.code)) return [error.message];
      throw error;
    }
  });

type Check = (now: Date) => Promise<string[]>;

interface Found {
  listing?: Listing;
  definition?: Definition;
  orderId?: string;
  reportColumns?: string[];
  reportFileId?: string;
  reportLink?: Link;
  feedFileId?: string;
}

export function createProbes(api: Api): Probe[] {
  const { home } = api;
  const found: Found = {};
  const orderDifferences = (orders: readonly WireOrder[], now: Date): string[] =>
    orders.flatMap((order) => readOrder(order, home, now).unclear?.message ?? []);

  const storesRole = `${LISTING_ROLE} or Selling Partner Insights`;
  const stores = checkProbe(`GET ${PARTICIPATIONS}`, "The seller's stores", storesRole, async () =>
    (await fetchStoreIds(api)).includes(home.id) || api.isTest ? [] : ["The home store is not among them"],
  );
  const asLister = (path: string, purpose: string, check: Check): Probe =>
    checkProbe(`GET ${path}`, purpose, LISTING_ROLE, check);
  const asTracker = (path: string, purpose: string, check: Check): Probe =>
    checkProbe(`GET ${path}`, purpose, ORDER_ROLE, check);

  const others = [
    asLister(`${ITEMS}/{sellerId}`, "Stock, prices and content", async () => {
      const { listings } = await search(api, home);
      found.listing = listings[0];
      return listingDifferences(listings);
    }),
    asLister(`${ITEMS}/{sellerId}/{sku}`, "One listing", async () => {
      const { sku } = needed(found.listing, "No listing was found to ask about");
      const listing = await getListing(api, home, sku);
      return listing ? listingDifferences([listing]) : ["A listing that the search gave is not found"];
    }),
    asLister(`${PRODUCT_TYPES}/{productType}`, "What content and new listings must hold", async () => {
      const productType = found.listing?.summaries[0]?.productType ?? "PRODUCT";
      found.definition = await fetchDefinition(api, { productType, store: home });
      return linkDifferences(found.definition.link.resource);
    }),
    fileProbe("{schema.link.resource}", "A product type's schema", async () => {
      compileSchema(await downloadSchema(api, needed(found.definition, "No link to a schema was found")));
    }),
    asTracker(ORDERS, "New orders", async (now) => {
      const createdAfter = isoTime(now.getTime() - 30 * DAY_MS);
      const { orders } = await searchOrders(api, { createdAfter, maxResultsPerPage: 20 });
      found.orderId = orders.items[0]?.orderId;
      return orderDifferences(orders.items, now);
    }),
    asTracker(`${ORDERS}?lastUpdatedAfter`, "Changed orders", async (now) => {
      const lastUpdatedAfter = isoTime(now.getTime() - DAY_MS);
      const { orders } = await searchOrders(api, { lastUpdatedAfter, maxResultsPerPage: 20 });
      return orderDifferences(orders.items, now);
    }),
    asTracker(`${ORDERS}/{orderId}`, "An open order", async (now) =>
      orderDifferences([await getOrder(api, needed(found.orderId, "No order was found to ask about"))], now),
    ),
    asTracker(`${REPORTS}/reports/{reportId}`, "The progress of a report of offers or returns", async () => {
      const last = needed(
        await readCache(api.connection, LAST_REPORT_KEY, lastReportSchema),
        "No report was made lately",
      );
      const { processingStatus, reportDocumentId } = await reportStatus(api, last.reportId);
      found.reportFileId = reportDocumentId;
      found.reportColumns = last.columns;
      return statusDifferences(processingStatus);
    }),
    asTracker(`${REPORTS}/documents/{reportDocumentId}`, "The link to a report", async () => {
      found.reportLink = await reportLink(api, needed(found.reportFileId, "No finished report was found"));
      return linkDifferences(found.reportLink.url);
    }),
    fileProbe("{reportDocument.url}", "The columns of the last report", async () => {
      const file = await download(api, needed(found.reportLink, "No link to a report was found"));
      // The header alone, as rows can hold buyers' data.
      const text = needed(/[^\r\n]+/.exec(file.text)?.[0], "The last report is empty");
      parseRows({ ...file, text }, { columns: found.reportColumns ?? [], row: z.unknown() });
    }),
    asLister(`${FEEDS}/feeds/{feedId}`, "The progress of a bulk write", async () => {
      const feedId = needed(
        await readCache(api.connection, LAST_FEED_KEY, z.string()),
        "No feed was sent lately",
      );
      const { processingStatus, resultFeedDocumentId } = await feedStatus(api, feedId);
      found.feedFileId = resultFeedDocumentId;
      return statusDifferences(processingStatus);
    }),
    asLister(`${FEEDS}/documents/{feedDocumentId}`, "The link to a bulk write's result", async () => {
      const { url } = await feedResultLink(api, needed(found.feedFileId, "No finished feed was found"));
      return linkDifferences(url);
    }),
  ];

  const untried = (): Promise<never> =>
    Promise.reject(new NotTried("Amazon's sandbox answers this only with its own examples"));
  return [stores, ...others.map((probe) => (api.isTest ? { ...probe, run: untried } : probe))];
}
