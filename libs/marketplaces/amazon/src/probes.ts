import { NotTried, type Probe, VendorError } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, recall } from "./api";
import { lacksOurChannel, liveQuantity } from "./channels";
import { FEEDS, feedResultLink, feedStatus, LAST_FEED_KEY } from "./feeds";
import { addressOf, download, type Link } from "./files";
import { DAY_MS } from "./limits";
import { getListing, ITEMS, type Listing, search } from "./listings";
import type { WireOrder } from "./order";
import { getOrder, ORDERS, searchOrders } from "./order-calls";
import { readOrder } from "./order-reading";
import { fetchStoreIds, PARTICIPATIONS } from "./participation";
import { type Definition, downloadSchema, fetchDefinition, PRODUCT_TYPES } from "./product-types";
import { parseRows } from "./report-rows";
import { LAST_REPORT_KEY, lastReportSchema, reportLink, REPORTS, reportStatus } from "./reports";
import { compileSchema } from "./schema-check";

const LISTING_ROLE = "Product Listing";
const ORDER_ROLE = "Inventory and Order Tracking";
const PROCESSING_STATUSES = ["IN_QUEUE", "IN_PROGRESS", "DONE", "CANCELLED", "FATAL"];
const FILE_FAULTS = ["bad-checksum", "unreadable-schema", "unreadable-file", "unreadable-report"];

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

/** What is wrong with a file that arrived is a difference. One that does not arrive is a failure. */
async function fileDifferences(read: () => Promise<unknown>): Promise<string[]> {
  try {
    await read();
    return [];
  } catch (error) {
    if (error instanceof VendorError && FILE_FAULTS.includes(error.code)) return [error.message];
    throw error;
  }
}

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
        found.definition = await fetchDefinition(api, { productType, store: home });
        return linkDifferences(found.definition.link.resource);
      },
    },
    {
      call: "GET {schema.link.resource}",
      purpose: "A product type's schema",
      run: () =>
        fileDifferences(async () =>
          compileSchema(await downloadSchema(api, given(found.definition, "No link to a schema was found"))),
        ),
    },
    {
      call: `GET ${ORDERS}`,
      purpose: "New orders",
      needs: ORDER_ROLE,
      async run(now) {
        const createdAfter = new Date(now.getTime() - 30 * DAY_MS).toISOString();
        const { orders } = await searchOrders(api, { createdAfter, maxResultsPerPage: 20 });
        found.orderId = orders.items[0]?.orderId;
        return orderDifferences(orders.items, now);
      },
    },
    {
      call: `GET ${ORDERS}?lastUpdatedAfter`,
      purpose: "Changed orders",
      needs: ORDER_ROLE,
      async run(now) {
        const lastUpdatedAfter = new Date(now.getTime() - DAY_MS).toISOString();
        const { orders } = await searchOrders(api, { lastUpdatedAfter, maxResultsPerPage: 20 });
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
        const { reportId, columns } = given(
          await recall(api, LAST_REPORT_KEY, lastReportSchema),
          "No report was made lately",
        );
        const { processingStatus, reportDocumentId } = await reportStatus(api, reportId);
        found.reportFileId = reportDocumentId;
        found.reportColumns = columns;
        return statusDifferences(processingStatus);
      },
    },
    {
      call: `GET ${REPORTS}/documents/{reportDocumentId}`,
      purpose: "The link to a report",
      needs: ORDER_ROLE,
      async run() {
        found.reportLink = await reportLink(api, given(found.reportFileId, "No finished report was found"));
        return linkDifferences(found.reportLink.url);
      },
    },
    {
      call: "GET {reportDocument.url}",
      purpose: "The columns of the last report",
      run: () =>
        fileDifferences(async () => {
          const file = await download(api, given(found.reportLink, "No link to a report was found"));
          // The header alone, as rows can hold buyers' data.
          const text = given(/[^\r\n]+/.exec(file.text)?.[0], "The last report is empty");
          parseRows({ ...file, text }, { columns: found.reportColumns ?? [], row: z.unknown() });
        }),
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
