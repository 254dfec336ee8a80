// A ticket is a process status id. Its SUCCESS only says that bol took the upload in; the report has the verdicts.
import {
  type AnyVerdict,
  clip,
  CONFIRMED,
  type ContentWrite,
  deferred,
  type Fields,
  HOUR_MS,
  lenient,
  listOf,
  rejected,
  type Tickets,
  unknownOutcome,
  type Verdict,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { attributesOf, isAttribute, photosOf } from "./content-fields";
import { createContentReader } from "./content-reader";
import { unlessMissing } from "./faults";
import { LIMITS } from "./limits";
import { getProcess } from "./process";

// bol does not explain these, so they go by their names.
const ALREADY_THERE = new Set(["IDENTICAL_VALUE_AS_BEFORE", "NOT_CHANGED", "IMAGE_FLAGGED_AS_DUPLICATE"]);
const PASSING = new Set([
  "BLOCKED_BY_RATE_LIMITER",
  "IMAGE_RATE_LIMITED",
  "TIMED_OUT",
  "UPLOAD_DEADLINE_REACHED",
]);
const PASSING_RETRY_MS = 3_600_000;

const outcome = {
  status: z.string(),
  subStatus: lenient(z.string()),
  subStatusDescription: lenient(z.string()),
};
const reportSchema = z.object({
  status: lenient(z.string()),
  attributes: listOf(z.object({ id: z.string(), ...outcome })),
  assets: listOf(z.object({ url: z.string(), ...outcome })),
});
type Report = z.infer<typeof reportSchema>;

/** Undefined while any part is still being judged. What bol published stays, whatever the verdict. */
function verdictOfReport({ status, attributes, assets }: Report, sent: Fields): Verdict | undefined {
  const parts = [...attributes.items, ...assets.items.map((asset) => ({ ...asset, id: asset.url }))];
  const isJudged = parts.every((part) => part.status === "PUBLISHED" || part.status === "DECLINED");
  if (status !== "COMPLETED" || !isJudged) return undefined;

  const declined = parts.filter(
    (part) => part.status === "DECLINED" && !ALREADY_THERE.has(part.subStatus ?? ""),
  );
  const lasting = declined.find((part) => !PASSING.has(part.subStatus ?? ""));
  const first = lasting ?? declined[0];
  if (first) {
    const code = clip(first.subStatus ?? first.status);
    const names = declined.map(({ id, subStatus }) => (subStatus ? `${id} (${subStatus})` : id));
    const message = clip(`bol declined ${names.join(", ")}. ${first.subStatusDescription ?? ""}`.trim());
    return lasting ? rejected(code, message) : deferred({ code, message }, PASSING_RETRY_MS);
  }

  const [odd] = [...attributes.unreadable, ...assets.unreadable];
  if (odd)
    return unknownOutcome("unreadable-report", `A part of bol's report cannot be read (${odd.problem})`);

  // bol drops an attribute that is not in its data model without a word.
  const ignored = [...attributesOf(sent).map(({ id }) => id), ...photosOf(sent)].filter(
    (id) => !parts.some((part) => isAttribute(id, part.id)),
  );
  if (ignored.length === 0) return CONFIRMED;
  return rejected("not-in-report", clip(`bol ignored ${ignored.join(", ")}`));
}

/** The cache's key for the latest ticket, which gives the doctor something to ask about. */
export const LATEST_TICKET = "latest-content-ticket";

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
      return (await confirmByReading(write)) ?? unknownOutcome("404", message);
    }
    const { status: code, entityId, errorMessage } = process;
    const message = clip(errorMessage ?? "bol did not take the upload in");
    if (code === "FAILURE") return rejected(code, message);
    if (code === "TIMEOUT") return unknownOutcome(code, message);
    if (code !== "SUCCESS") return undefined;
    const report = entityId === undefined ? undefined : await getReport(api, entityId).catch(unlessMissing);
    return report ? verdictOfReport(report, write.fields) : confirmByReading(write);
  }

  return {
    intervalMs: 60_000,
    // Content can take 8 hours, and the process is kept for a day.
    deadlineMs: 12 * HOUR_MS,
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
