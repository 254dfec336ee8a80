// From a listing's content to its record, and on to what the ledger stores of it. Pure.

import { createHash } from "node:crypto";

import type { ListingContent } from "@shelfsync/catalog";
import type { DesiredListingRecord } from "@shelfsync/events";
import type { Fields, Problem, RenderContent } from "@shelfsync/ports";

import type { LedgerValue } from "../fold";

export interface ContentDetail {
  readonly fields: Fields;
  /** Why the content cannot be put in the marketplace's terms. */
  readonly hold: Problem | null;
}

type ListingState = Omit<DesiredListingRecord, "version" | "cause" | "changedAt">;

/** As JSON, which is longer than its Avro. Overrides add up, and a row may be older than its bounds. */
const MOST_CONTENT_BYTES = 700_000;
const TOO_LARGE: Problem = {
  code: "too-large",
  message: `The content has over ${MOST_CONTENT_BYTES / 1000} kB. Shorten its description, photos or attributes`,
};

export function listingState({ detached, mode, content, ...listing }: ListingContent): ListingState {
  const retiredAs = detached ? "detached" : content ? undefined : "unlinked";
  const fits = Buffer.byteLength(JSON.stringify(content)) <= MOST_CONTENT_BYTES;
  return {
    ...listing,
    target: listing.offerId,
    content: fits ? content : null,
    mode: retiredAs ? "unmanaged" : mode,
    retired: retiredAs !== undefined,
    reason: retiredAs ?? (fits ? "listed" : TOO_LARGE.code),
  };
}

/** Only what is rendered counts, so a change that this marketplace would not show sends nothing. */
export function contentValue(
  { content, reason }: ListingState,
  render: RenderContent,
): LedgerValue<ContentDetail> {
  const rendered = content
    ? render(content)
    : reason === TOO_LARGE.code
      ? { problem: TOO_LARGE }
      : { fields: {} };
  const detail =
    "fields" in rendered ? { fields: rendered.fields, hold: null } : { fields: {}, hold: rendered.problem };
  return { value: hashFields(detail.fields), detail, orderSequence: 0, stage: "check" };
}

/** 48 bits, which a JavaScript number holds exactly. It names content in the audit; changes are told by the fields themselves. */
export function hashFields(fields: Fields): number {
  const entries = Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1));
  return createHash("sha256").update(JSON.stringify(entries)).digest().readUIntBE(0, 6);
}

/** The names of the fields that were read and are not as wanted. */
export function differingFields(wanted: Fields, shown: Fields): string[] {
  return Object.keys(wanted)
    .filter((name) => name in shown && shown[name] !== wanted[name])
    .sort();
}
