// What Marktplaats made of a feed.
import { clip, lenient, type List, listOf, type Problem, type Verdict, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, isDenied } from "./api";
import { withoutAddresses } from "./feed-config";
import { STATES, unknownStatus } from "./status";
import { folded } from "./vendor-id";

const importSchema = z.object({ id: wireId, status: z.string(), error: lenient(z.string()) });
export type Import = z.infer<typeof importSchema>;

const importsSchema = listOf(importSchema);

// The counters go by two sets of names, and we need neither.
const errorSchema = z.object({ count: lenient(z.number()), vendorIdsSample: lenient(listOf(wireId)) });
const detailSchema = z.object({ errors: lenient(z.record(z.string(), lenient(errorSchema))) });

/** The newest, if there is any. */
export const readImports = (api: Api): Promise<List<Import>> =>
  api.get("/feed/import", "feedimport.list-v1", importsSchema, { limit: 1 });

export const readImportDetail = (api: Api, id: string): Promise<z.infer<typeof detailSchema>> =>
  api.get(`/feed/import/${encodeURIComponent(id)}/detail`, "feedimportdetail-v2", detailSchema);

/** The value stays in the feed and is looked at again, but a person should see it now. */
export const unsettled = (problem: Problem): Verdict => ({
  status: "deferred",
  ...problem,
  retryInMs: 3_600_000,
  overdueAfterMs: 0,
});

/** Why we cannot tell whether the newest import is still under way. */
export function importProblem({ items: [newest], unreadable: [odd] }: List<Import>): Problem | undefined {
  if (odd) return { code: "unreadable-import", message: `The newest import cannot be read (${odd.problem})` };
  if (!newest || STATES.import.has(newest.status)) return undefined;
  return { code: clip(newest.status), message: unknownStatus("import", newest.status) };
}

const quote = (words: string): string => clip(withoutAddresses(words));

/** Says why a finished import did not bring an ad to what its row held. */
export async function explainer(
  api: Api,
  { id, status, error }: Import,
): Promise<(vendorId: string) => Verdict> {
  if (STATES.import.get(status) === "refused") {
    const message = `Marktplaats rejected the whole feed in import ${id}: ${quote(error ?? "")}`;
    return () => ({ status: "rejected", code: status, message });
  }
  const detail = await readImportDetail(api, id).catch((error: unknown) => {
    // The detail only explains, so the ads that did arrive are confirmed without it.
    if (isDenied(error)) return undefined;
    throw error;
  });
  const errors = Object.entries(detail?.errors ?? {}).map(([words, entry]) => ({
    words,
    count: entry?.count ?? Infinity,
    vendorIds: entry?.vendorIdsSample?.items ?? [],
  }));
  const named = Map.groupBy(
    errors.flatMap(({ words, vendorIds }) => vendorIds.map((vendorId) => ({ vendorId, words }))),
    ({ vendorId }) => folded(vendorId),
  );
  const unsampled = errors.filter(({ count, vendorIds }) => count > vendorIds.length);
  let guess = "It may have skipped the row as unchanged, which keeps an edit made in the portal";
  if (!detail) guess = "Marktplaats gives no detail of it";
  else if (unsampled.length > 0)
    guess = `It may have refused more rows than it names: ${quote(unsampled.map(({ words }) => words).join("; "))}`;

  return (vendorId) => {
    const words = named.get(folded(vendorId))?.map((entry) => entry.words);
    if (words)
      return { status: "rejected", code: "row-failed", message: `Import ${id}: ${quote(words.join("; "))}` };
    const message = `Import ${id} did not apply this value. ${guess}`;
    return unsettled({ code: "not-imported", message });
  };
}
