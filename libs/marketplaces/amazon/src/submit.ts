import { clip, lenient, type Limit, type Send, VendorError } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { type Entry, issuesSchema, itemPath } from "./listings";
import type { SkuRef } from "./stores";

export interface Patch {
  readonly op: "merge" | "replace" | "delete";
  readonly path: string;
  readonly value: readonly Entry[];
}

export interface Change {
  readonly productType: string;
  readonly patches: readonly Patch[];
}

/** Amazon gives nulls, such as `end_at: {value: null}`, and refuses them and the empty parts that they leave. */
function withoutBlanks(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value ?? undefined;
  const kept = Object.entries(value)
    .map(([name, part]) => [name, withoutBlanks(part)] as const)
    .filter(([, part]) => part !== undefined);
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept.map(([, part]) => part) : Object.fromEntries(kept);
}

export const patch = (op: Patch["op"], attribute: string, value: readonly Entry[]): Patch => ({
  op,
  path: `/attributes/${attribute}`,
  value: (withoutBlanks(value) ?? []) as Entry[],
});

const replySchema = z.object({
  status: z.string(),
  submissionId: lenient(z.string()),
  issues: issuesSchema,
});

/** Returns the submission's id. A refusal comes as a 200, and is thrown as `refused`. */
export async function submit(
  api: Api,
  { sku, store }: Required<SkuRef>,
  request: { readonly method: "PATCH" | "PUT"; readonly body: object; readonly limits: readonly Limit[] },
  send: Send,
): Promise<string> {
  const query = { marketplaceIds: store.id, issueLocale: "en_US" };
  const path = itemPath(api, sku);
  const { status, submissionId, issues } = await api.call({ ...request, path, query }, replySchema, send);
  if (status === "ACCEPTED") return clip(submissionId ?? status);
  const errors = issues.filter((issue) => issue.severity === "ERROR");
  throw new VendorError(
    status === "INVALID" ? "refused" : "unknown",
    clip(errors[0]?.code ?? status),
    clip(errors.map((issue) => issue.message).join(" ") || `Amazon answered ${status}`),
  );
}
