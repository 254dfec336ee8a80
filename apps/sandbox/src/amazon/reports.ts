import { z } from "zod";

import { decimal, ok, timeMs } from "../core/call";
import { totalOf } from "../core/offers";
import { DAY_MS, iso, SECOND_MS } from "../core/time";
import type { Files } from "./files";
import { asinOf, isFbaOnly, type Listings, priceMinorOf } from "./listings";
import { storeOfOrder } from "./orders";
import type { AmazonAccount, Country } from "./settings";
import { onlyStore, type Operation, parse, rate, refuse } from "./wire";

const REPORTS = "/reports/2021-06-30";
const LISTINGS = "GET_MERCHANT_LISTINGS_ALL_DATA";
const PROCESSING_MS = 15 * SECOND_MS;

type Row = Record<string, unknown>;

interface Report {
  readonly reportType: string;
  readonly createdMs: number;
  /** Absent if there was no data. */
  readonly reportDocumentId?: string;
}

const newReport = z.object({
  reportType: z.enum([LISTINGS, "GET_FLAT_FILE_RETURNS_DATA_BY_RETURN_DATE"]),
  marketplaceIds: z.array(z.string()),
  dataStartTime: timeMs.optional(),
  dataEndTime: timeMs.optional(),
  reportOptions: z.record(z.string(), z.string()).default({}),
});

/** Nothing is quoted, so a tab or a line break in a title breaks its row. */
function encode(rows: Row[], charset: string): Buffer {
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))];
  const text = lines.map((cells) => `${cells.join("\t")}\r\n`).join("");
  if (charset === "UTF-8") return Buffer.from(`\uFEFF${text}`);
  return Buffer.from(
    text.replace(/[^\t\r\n -~\xA0-\xFF]/gu, (sign) => (sign === "€" ? "\x80" : "?")),
    "latin1",
  );
}

function dayOf(atMs: number): string {
  return new Date(atMs).toUTCString().slice(5, 16).replaceAll(" ", "-");
}

export function reportOperations(account: AmazonAccount, listings: Listings, files: Files): Operation[] {
  const reports = account.table<Report>("reports");

  const listingRows = (country: Country, english: boolean): Row[] =>
    [...account.offers.bySku.keys()].flatMap((sku) => {
      const found = listings.find(sku, country);
      if (!found) return [];
      const { offer, listing, page } = found;
      const quantity = totalOf(offer, "quantity");
      return {
        "item-name": page.attributes.item_name?.[0]?.value,
        "item-description": page.attributes.product_description?.[0]?.value,
        "listing-id": offer.key,
        [english ? "seller-sku" : "verkoper-sku"]: sku,
        price: decimal(priceMinorOf(page) ?? 0),
        quantity: isFbaOnly(listing) ? "" : quantity,
        "product-id-type": 4,
        asin1: asinOf(offer),
        "product-id": offer.barcode,
        "fulfillment-channel": listing.fba ? "AMAZON_EU" : "DEFAULT",
        status: quantity > 0 ? "Active" : "Inactive",
      };
    });

  const returnRows = (country: Country, from: number, to: number): Row[] =>
    [...account.orders.returnsByTime.range({ from, to })].flatMap((item) => {
      const part = account.orders.part(item.partId);
      if (!part || isFbaOnly(listings.get(item.sku)) || storeOfOrder(listings, part) !== country) return [];
      return {
        "Order ID": part.orderId,
        "Return request date": dayOf(item.atMs),
        "Return request status": "Approved",
        "Amazon RMA ID": `D${item.key}RRMA`,
        "Merchant SKU": item.sku,
        "Return quantity": item.quantity,
        "Return delivery date": "",
      };
    });

  return [
    {
      route: `POST ${REPORTS}/reports`,
      rate: rate(0.0167, 15),
      run(call) {
        const { reportType, marketplaceIds, reportOptions, ...period } = parse(newReport, call.body);
        const country = onlyStore(account, marketplaceIds);
        const createdMs = account.now();
        const { dataEndTime: to = createdMs, dataStartTime: from = to - DAY_MS } = period;
        if (to - from > 60 * DAY_MS || to < from) refuse(400, "A report covers up to 60 days");
        const rows =
          reportType === LISTINGS
            ? listingRows(country, reportOptions.preferredReportDocumentLocale === "en_US")
            : returnRows(country, from, to);
        const charset = account.behaviour.reportCharset;
        const reportDocumentId =
          rows.length > 0 && !call.ignored
            ? files.add(`text/plain;charset=${charset}`, encode(rows, charset))
            : undefined;
        reports.put(String(call.arrivalKey), { reportType, createdMs, reportDocumentId });
        return ok({ reportId: String(call.arrivalKey) }, 202);
      },
    },
    {
      route: `GET ${REPORTS}/reports/*`,
      rate: rate(2, 15),
      run(_call, reportId) {
        const { reportType, createdMs, reportDocumentId } =
          reports.rows.get(reportId) ?? refuse(404, "There is no such report");
        const outcome =
          account.now() < createdMs + account.scaled(PROCESSING_MS)
            ? { processingStatus: "IN_PROGRESS" }
            : { processingStatus: reportDocumentId ? "DONE" : "CANCELLED", reportDocumentId };
        return ok({ reportId, reportType, createdTime: iso(createdMs), ...outcome });
      },
    },
    {
      route: `GET ${REPORTS}/documents/*`,
      rate: rate(0.0167, 15),
      run: (_call, reportDocumentId) => ok({ reportDocumentId, ...files.link(reportDocumentId) }),
    },
  ];
}
