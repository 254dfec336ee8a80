// Fetches a feed and splits it into rows.
import { ControlError } from "../core/control-error";
import { type AdInput, parseAd } from "./ad-input";
import { SELLER_POSTCODE } from "./ads";
import type { MarktplaatsAccount } from "./settings";
import { Invalid } from "./wire";

const DOWNLOAD_TIMEOUT_MS = 30_000;
const REQUIRED_COLUMNS = ["vendor id", "title", "description", "category id", "price type"];

export type Row = Readonly<Record<string, string>>;

/** The whole file is refused, and no ad changes. */
export class FeedRejected extends Error {}

export const isLocal = (url: string): boolean =>
  ["127.0.0.1", "localhost"].includes(URL.parse(url)?.hostname ?? "");

export async function download(url: string): Promise<string> {
  if (!isLocal(url))
    throw new ControlError(400, "the sandbox fetches feeds only from 127.0.0.1 or localhost");
  try {
    // A redirect could lead to another host.
    const reply = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    const bytes = await reply.arrayBuffer();
    if (reply.status !== 200) throw new FeedRejected(`HTTP ${reply.status} for: ${url}`);
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    throw error instanceof FeedRejected ? error : new FeedRejected(`could not read UTF-8 text from: ${url}`);
  }
}

function* records(text: string): Generator<string[]> {
  // A quote opens a quoted cell only in first position.
  const cell = /(?:"((?:\\"|[^"])*)"|([^"\t\r\n][^\t\r\n]*)?)(\t|\r?\n|$)/y;
  let cells: string[] = [];
  while (cell.lastIndex < text.length || cells.length > 0) {
    const start = cell.lastIndex;
    const match = cell.exec(text);
    if (!match) throw new FeedRejected(`invalid feed: malformed cell at character ${start}`);
    const [, quoted, bare = "", end] = match;
    cells.push((quoted?.replaceAll('\\"', '"') ?? bare).replaceAll("\\n", "\n").replaceAll("\\t", "\t"));
    if (end === "\t") continue;
    if (cells.length > 1 || cells[0] !== "") yield cells;
    cells = [];
  }
}

/** Empty cells are left out of a row. */
export function parseFeed(text: string): Row[] {
  const [header, ...lines] = records(text);
  if (!header) return [];
  const missing = REQUIRED_COLUMNS.find((column) => !header.includes(column));
  if (missing) throw new FeedRejected(`invalid feed: no column '${missing}'`);
  const seen = new Set<string>();
  return lines.map((cells, index) => {
    if (cells.length !== header.length)
      throw new FeedRejected(`invalid feed: row ${index + 1} has ${cells.length} cells`);
    const row: Row = Object.fromEntries(header.flatMap((name, at) => (cells[at] ? [[name, cells[at]]] : [])));
    const vendorId = row["vendor id"]?.toLowerCase();
    if (vendorId === undefined) return row;
    if (seen.has(vendorId)) throw new FeedRejected(`invalid feed: vendor id '${vendorId}' is repeated`);
    seen.add(vendorId);
    return row;
  });
}

const invalid = (column: string): Invalid => new Invalid(2001, `field '${column}' has an invalid value`);

function whole(row: Row, column: string): number | undefined {
  const cell = row[column];
  if (cell !== undefined && !/^\d+$/.test(cell)) throw invalid(column);
  return cell === undefined ? undefined : Number(cell);
}

function flag(row: Row, column: string): boolean {
  const cell = row[column]?.toUpperCase() ?? "FALSE";
  if (cell !== "TRUE" && cell !== "FALSE") throw invalid(column);
  return cell === "TRUE";
}

function micros(row: Row, column: string): string | undefined {
  const cents = whole(row, column);
  return cents === undefined ? undefined : `${cents}0000`;
}

function attributesIn(cell: string, quotedIsList: boolean): object[] {
  const pair = /(?:"([^"]*)"|([^":,][^:,]*)):(?:"([^"]*)"|([^",][^,]*))(?:,|$)/y;
  const attributes: object[] = [];
  while (pair.lastIndex < cell.length) {
    const match = pair.exec(cell);
    if (!match) throw invalid("attributes");
    const [key, text = ""] = [match[1] ?? match[2], match[3] ?? match[4]];
    const isList = quotedIsList && text.includes(",");
    const value = isList ? text.split(",") : text;
    attributes.push({ key, label: key, locale: "nl", type: isList ? "LIST" : "STRING", value });
  }
  return attributes;
}

function shippingIn(row: Row): object[] {
  const { shipping, "pickup location": pickupLocation } = row;
  const [, cost, time] = /^(\d+):(.+)$/.exec(shipping ?? "") ?? [];
  if (shipping !== undefined && cost === undefined) throw invalid("shipping");
  return [
    ...(cost === undefined ? [] : [{ type: "SHIP", costCents: Number(cost), time }]),
    ...(pickupLocation === undefined ? [] : [{ type: "PICKUP", pickupLocation }]),
  ];
}

/** A row is the whole ad: what it leaves out is cleared, budgets included. */
export function adOfRow(account: MarktplaatsAccount, row: Row): AdInput {
  if (row["vendor id"] === undefined) throw new Invalid(2000, "field 'vendor id' is missing");
  if (row.status === "DELETED") throw invalid("status");
  const images = [row["image link"], row["additional image link"]?.split(",")].flat();
  return parseAd({
    vendorId: row["vendor id"],
    title: row.title,
    description: row.description,
    categoryId: whole(row, "category id"),
    status: row.status ?? "ACTIVE",
    price: {
      priceType: row["price type"],
      amountCents: whole(row, "price"),
      originalAmountCents: whole(row, "original price"),
    },
    salutation: "COMPANY",
    sellerName: row["seller name"] ?? account.row.name.slice(0, 60),
    postcode: SELLER_POSTCODE,
    phoneNumber: row["phone number"],
    allowContactByEmail: flag(row, "email advertiser"),
    shippingOptions: shippingIn(row),
    bidMicros: flag(row, "autobid") ? "AUTOMATIC" : (micros(row, "cpc") ?? "10000"),
    budgets: {
      daily: { limitMicros: micros(row, "daily budget") ?? "UNLIMITED" },
      total: { limitMicros: micros(row, "total budget") ?? "UNLIMITED" },
    },
    links: { url: row.url, displayUrl: row["vanity url"] },
    images: images.flatMap((src) => (src === undefined ? [] : [{ src }])),
    attributes: attributesIn(row.attributes ?? "", account.behaviour.quotedAttributes === "list"),
  });
}
