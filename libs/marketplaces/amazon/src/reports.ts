// Orders a report, waits for it, and reads its rows.
import { setTimeout as sleep } from "node:timers/promises";

import {
  clip,
  DAY_MS,
  HOUR_MS,
  lenient,
  type List,
  listOf,
  parseReply,
  readCache,
  SECOND_MS,
  unknownError,
  VendorError,
  type VendorReply,
  wireId,
} from "@shelfsync/ports";
import { parse } from "csv-parse/sync";
import { z } from "zod";

import type { Api } from "./api";
import { download, type Link, linkSchema } from "./files";
import { LIMITS } from "./limits";
import type { Store } from "./stores";

// Amazon quotes nothing, so a title may open a quotation mark and never close it, or hold a tab or a line break.

interface Layout<Row> {
  /** All that is read, as some reports hold buyers' data. A name that ends in ? may be missing. */
  readonly columns: readonly string[];
  /** Of an object with the cells by column name. */
  readonly row: z.ZodType<Row>;
}

/** Joins lines that together have exactly the cells of one row. */
function mendBreaks(lines: readonly string[][], width: number): string[][] {
  const rows: string[][] = [];
  for (let at = 0; at < lines.length; at++) {
    const first = lines[at] ?? [];
    let [joined, end] = [first, at];
    while (joined.length < width) {
      const next = lines[end + 1];
      if (!next || next.length >= width) break;
      joined = [...joined.slice(0, -1), `${joined.at(-1) ?? ""} ${next[0] ?? ""}`, ...next.slice(1)];
      end++;
    }
    rows.push(joined.length === width ? joined : first);
    if (joined.length === width) at = end;
  }
  return rows;
}

/** A row whose cells may have shifted is unreadable, as it would give a price for a SKU. */
export function parseRows<Row>(file: VendorReply, { columns, row }: Layout<Row>): List<Row> {
  const options = { delimiter: "\t", quote: false, relax_column_count: true, skip_empty_lines: true };
  const [header, ...lines] = parse(file.text, { ...options, record_delimiter: ["\r\n", "\n"] });
  if (!header) return { items: [], unreadable: [] };
  const names = header.map((name) => name.trim().toLowerCase());
  const positions = columns.map((column) => {
    const name = column.replace(/\?$/, "");
    const index = names.indexOf(name.toLowerCase());
    if (index < 0 && name === column)
      throw unknownError("unreadable-report", `Amazon's report has no column ${name}`);
    return { name, index, needed: name === column };
  });
  const leastCells = Math.max(...positions.map(({ index, needed }) => (needed ? index + 1 : 0)));
  const filled = lines.filter((cells) => cells.some((cell) => cell.trim() !== ""));
  const rows = mendBreaks(filled, names.length).map((cells, at, all) => {
    // Empty cells at the end may be left off, but a short row after a stump is that stump's tail.
    const followsStump = (all[at - 1]?.length ?? Infinity) < leastCells;
    const aligned =
      cells.length < names.length
        ? cells.length >= leastCells && !followsStump
        : cells.slice(names.length).every((cell) => cell === "");
    return { ...Object.fromEntries(positions.map(({ name, index }) => [name, cells[index] ?? ""])), aligned };
  });
  const whole = z.looseObject({
    aligned: z.literal(true, "a row's cells do not match the report's columns"),
  });
  // As a reply, so that what is left out is reported like any other unreadable item.
  return parseReply(listOf(whole.pipe(row as z.ZodType<Row, z.output<typeof whole>>)), {
    ...file,
    text: JSON.stringify(rows),
  });
}

export const REPORTS = "/reports/2021-06-30";
/** For the probes, which may order no report of their own. */
export const LAST_REPORT_KEY = "last-report";
export const lastReportSchema = z.object({ reportId: z.string(), columns: z.array(z.string()) });
const POLL_MS = 5 * SECOND_MS;
const MAX_POLLS = 120;

const statusSchema = z.object({ processingStatus: z.string(), reportDocumentId: lenient(z.string()) });

interface ReportRequest {
  readonly reportType: string;
  readonly dataStartTime?: string;
  readonly dataEndTime?: string;
}

export const reportStatus = (api: Api, reportId: string): Promise<z.infer<typeof statusSchema>> =>
  api.get(`${REPORTS}/reports/${encodeURIComponent(reportId)}`, [LIMITS.reportStatus], statusSchema);

export const reportLink = (api: Api, documentId: string): Promise<Link> =>
  api.get(`${REPORTS}/documents/${encodeURIComponent(documentId)}`, [LIMITS.reportFile], linkSchema);

async function startReport(api: Api, store: Store, request: ReportRequest): Promise<string> {
  const reportOptions = { preferredReportDocumentLocale: "en_US" };
  const body = { ...request, marketplaceIds: [store.id], reportOptions };
  const { reportId } = await api.call(
    { method: "POST", path: `${REPORTS}/reports`, body, limits: [LIMITS.reportStart] },
    z.object({ reportId: wireId }),
  );
  return reportId;
}

/** Empty if Amazon cancelled the report, which is how it says that there is no data. */
export async function runReport<Row>(
  api: Api,
  store: Store,
  request: ReportRequest,
  layout: Layout<Row>,
): Promise<List<Row>> {
  const { cache, speed } = api.connection;
  // A report that outlasts our patience, or this process, is taken up again instead of being ordered again.
  const key = `report/${store.id}/${request.reportType}/${request.dataStartTime ?? ""}`;
  let reportId = await readCache(api.connection, key, z.string());
  if (reportId === undefined) {
    reportId = await startReport(api, store, request);
    await cache.set(key, reportId, HOUR_MS);
  }
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    await sleep(POLL_MS / speed);
    const { processingStatus: status, reportDocumentId } = await reportStatus(api, reportId);
    if (!["DONE", "CANCELLED", "FATAL"].includes(status)) continue;
    await cache.set(key, null, 0);
    if (status === "CANCELLED") return { items: [], unreadable: [] };
    if (status === "FATAL" || reportDocumentId === undefined)
      throw unknownError(clip(status), `Amazon could not make ${request.reportType}`);
    await cache.set(LAST_REPORT_KEY, { reportId, columns: layout.columns }, 20 * DAY_MS);
    return parseRows(await download(api, await reportLink(api, reportDocumentId)), layout);
  }
  throw new VendorError("throttled", "IN_PROGRESS", `Amazon has not finished ${request.reportType} yet`);
}
