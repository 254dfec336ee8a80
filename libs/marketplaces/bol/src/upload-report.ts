import { clip, type Fields, lenient, listOf, type Verdict } from "@shelfsync/ports";
import { z } from "zod";

import { attributesOf, isAttribute, photosOf } from "./content-fields";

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
export const reportSchema = z.object({
  status: lenient(z.string()),
  attributes: listOf(z.object({ id: z.string(), ...outcome })),
  assets: listOf(z.object({ url: z.string(), ...outcome })),
});
export type Report = z.infer<typeof reportSchema>;

/** Undefined while any part is still being judged. What bol published stays, whatever the verdict. */
export function verdictOfReport({ status, attributes, assets }: Report, sent: Fields): Verdict | undefined {
  const parts = [...attributes.items, ...assets.items.map((asset) => ({ ...asset, id: asset.url }))];
  if (
    status !== "COMPLETED" ||
    parts.some((part) => part.status !== "PUBLISHED" && part.status !== "DECLINED")
  )
    return undefined;

  const declined = parts.filter(
    (part) => part.status === "DECLINED" && !ALREADY_THERE.has(part.subStatus ?? ""),
  );
  const lasting = declined.find((part) => !PASSING.has(part.subStatus ?? ""));
  const first = lasting ?? declined[0];
  if (first) {
    const code = clip(first.subStatus ?? first.status);
    const names = declined.map(({ id, subStatus }) => (subStatus ? `${id} (${subStatus})` : id));
    const message = clip(`bol declined ${names.join(", ")}. ${first.subStatusDescription ?? ""}`.trim());
    return lasting
      ? { status: "rejected", code, message }
      : { status: "deferred", code, message, retryInMs: PASSING_RETRY_MS };
  }

  const [odd] = [...attributes.unreadable, ...assets.unreadable];
  if (odd)
    return {
      status: "unknown",
      code: "unreadable-report",
      message: `A part of bol's report cannot be read (${odd.problem})`,
    };

  // bol drops an attribute that is not in its data model without a word.
  const ignored = [...attributesOf(sent).map(({ id }) => id), ...photosOf(sent)].filter(
    (id) => !parts.some((part) => isAttribute(id, part.id)),
  );
  if (ignored.length === 0) return { status: "confirmed" };
  return { status: "rejected", code: "not-in-report", message: clip(`bol ignored ${ignored.join(", ")}`) };
}
