import { setTimeout as sleep } from "node:timers/promises";

import { clip, lenient, type List, VendorError, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, recall } from "./api";
import { download, type Link, linkSchema } from "./files";
import { DAY_MS, HOUR_MS, LIMITS, SECOND_MS } from "./limits";
import { type Layout, parseRows } from "./report-rows";
import type { Store } from "./stores";

export const REPORTS = "/reports/2021-06-30";
/** For the probes, which may order no report of their own. */
export const LAST_REPORT_KEY = "last-report";
export const lastReportSchema = z.object({ reportId: z.string(), columns: z.array(z.string()) });
const POLL_MS = 5 * SECOND_MS;
const MAX_POLLS = 120;

const statusSchema = z.object({ processingStatus: z.string(), reportDocumentId: lenient(z.string()) });

export interface ReportRequest {
  readonly reportType: string;
  readonly dataStartTime?: string;
  readonly dataEndTime?: string;
}

export function reportStatus(api: Api, reportId: string): Promise<z.infer<typeof statusSchema>> {
  const path = `${REPORTS}/reports/${encodeURIComponent(reportId)}`;
  return api.call({ method: "GET", path, limits: [LIMITS.reportStatus] }, statusSchema);
}

export function reportLink(api: Api, documentId: string): Promise<Link> {
  const path = `${REPORTS}/documents/${encodeURIComponent(documentId)}`;
  return api.call({ method: "GET", path, limits: [LIMITS.reportFile] }, linkSchema);
}

async function startReport(api: Api, store: Store, request: ReportRequest): Promise<string> {
  const body = {
    ...request,
    marketplaceIds: [store.id],
    reportOptions: { preferredReportDocumentLocale: "en_US" },
  };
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
  let reportId = await recall(api, key, z.string());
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
      throw new VendorError("unknown", clip(status), `Amazon could not make ${request.reportType}`);
    await cache.set(LAST_REPORT_KEY, { reportId, columns: layout.columns }, 20 * DAY_MS);
    return parseRows(await download(api, await reportLink(api, reportDocumentId)), layout);
  }
  throw new VendorError("throttled", "IN_PROGRESS", `Amazon has not finished ${request.reportType} yet`);
}
