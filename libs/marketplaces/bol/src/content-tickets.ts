// A ticket is a process status id. Its SUCCESS only says that bol took the upload in; the report has the verdicts.
import { type AnyVerdict, clip, type ContentWrite, lenient, type Tickets, wireId } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { createContentReader } from "./content-reader";
import { unlessMissing } from "./faults";
import { LIMITS } from "./limits";
import { type Report, reportSchema, verdictOfReport } from "./upload-report";

const processSchema = z.object({
  status: lenient(z.string()),
  entityId: lenient(wireId),
  errorMessage: lenient(z.string()),
});

/** The cache's key for the latest ticket, which gives the doctor something to ask about. */
export const LATEST_TICKET = "latest-content-ticket";

export function getProcess(api: Api, ticket: string): Promise<z.infer<typeof processSchema>> {
  const path = `/shared/process-status/${encodeURIComponent(ticket)}`;
  return api.read({ path, limit: LIMITS.processStatus }, processSchema);
}

export function getReport(api: Api, uploadId: string): Promise<Report> {
  const path = `/retailer/content/upload-report/${encodeURIComponent(uploadId)}`;
  return api.read({ path, limit: LIMITS.uploadReport }, reportSchema);
}

export function createContentTickets(api: Api): Tickets<ContentWrite> {
  const reader = createContentReader(api);

  /** Without a report, only the catalogue can confirm a write, and it says nothing of photos. */
  async function confirmByReading(write: ContentWrite): Promise<AnyVerdict | undefined> {
    if (write.fields.photos !== undefined) return undefined;
    const shown = (await reader.read([write])).get(write.target);
    const agrees =
      shown &&
      Object.entries(write.fields).every(([field, text]) => field === "language" || shown[field] === text);
    return agrees ? { status: "confirmed", code: "read-back" } : undefined;
  }

  async function settleOne(ticket: string, write: ContentWrite): Promise<AnyVerdict | undefined> {
    const process = await getProcess(api, ticket).catch(unlessMissing);
    if (!process) {
      const message = "bol no longer knows the upload";
      return (await confirmByReading(write)) ?? { status: "unknown", code: "404", message };
    }
    const { status: code, entityId, errorMessage } = process;
    const message = clip(errorMessage ?? "bol did not take the upload in");
    if (code === "FAILURE") return { status: "rejected", code, message };
    if (code === "TIMEOUT") return { status: "unknown", code, message };
    if (code !== "SUCCESS") return undefined;
    const report = entityId === undefined ? undefined : await getReport(api, entityId).catch(unlessMissing);
    return report ? verdictOfReport(report, write.fields) : confirmByReading(write);
  }

  return {
    intervalMs: 60_000,
    // Content can take 8 hours, and the process is kept for a day.
    deadlineMs: 12 * 3_600_000,
    blocks: "target",
    async settle(ticket, writes) {
      const verdicts = new Map<string, AnyVerdict>();
      for (const write of writes) {
        const verdict = await settleOne(ticket, write);
        if (verdict) verdicts.set(write.target, verdict);
      }
      return verdicts;
    },
  };
}
