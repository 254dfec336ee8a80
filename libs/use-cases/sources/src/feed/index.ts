// A file at a URL, which is imported when its rows have changed.

import { hash } from "node:crypto";

import { allowedAddresses, readAddressPolicy, WHOLE_PRODUCTS, type Context } from "@shelfsync/context";
import { count, MAX_FILE_BYTES } from "@shelfsync/import";
import { importFile, readProfile } from "@shelfsync/importing";
import { InputError, sleep, type FieldError } from "@shelfsync/runtime";
import { z } from "zod";

import type { Outcome, Run, SourceKind } from "../kind";
import { download, publicPlace, sandboxPlace, type Copy, type Place } from "./download";
import { fileUrlOf, isGoogleSheet } from "./links";
import { feedSettings, type FeedSettings } from "./settings";
import { judge, judgeAfterSaving, RETURN_WAIT_MS, seenAgain, versions, type Verdict } from "./versions";
import {
  doubtAbout,
  ending,
  endingOf,
  endsAlike,
  isCutWithinLastRow,
  refuseIfNoFile,
  withoutLastRow,
  type Ending,
} from "./wholeness";

const LIMITS = { maxBytes: MAX_FILE_BYTES, timeoutMs: 120_000 };
const READ_AGAIN_AFTER_MS = 2000;
const UNCHANGED = "The file has not changed.";

const feedState = z.object({
  /** Of the bytes. */
  digest: z.string(),
  validators: z.object({ etag: z.string().optional(), lastModified: z.string().optional() }),
  ending: ending.optional(),
  versions,
});
type FeedState = z.infer<typeof feedState>;

const DOUBTS = {
  "last-row": "The file may be cut off, so its last row was skipped and nothing that it lacks was zeroed.",
  "missing-rows":
    "The file ends sooner than the one before and may be cut off, so nothing that it lacks was zeroed.",
};

/** Ends an import once the file has been read. */
class NoNews extends Error {}

export const feed: SourceKind<typeof feedSettings> = {
  settings: feedSettings,
  secretFields: ["url"],
  changes: WHOLE_PRODUCTS,
  async check(context, { tenantId }, settings) {
    const { url } = placeOf(context, settings);
    if (!settings.sandbox) await allowedAddresses(readAddressPolicy(), url);
    if (settings.profile !== undefined) await readProfile(context.database, tenantId, settings.profile);
  },
  async run(context, run) {
    const state = feedState.nullable().parse(run.state);
    const place = placeOf(context, run.settings);
    const limits = { ...LIMITS, signal: context.signal };
    const copy = await download(place, limits, state?.validators);
    const seenAtMs = run.startedAt.getTime() - copy.ageMs;
    if (!copy.bytes) return unchanged(state, seenAtMs);
    const digest = hash("sha256", copy.bytes);
    if (digest === state?.digest) return unchanged({ ...state, validators: copy.validators }, seenAtMs);

    refuseIfNoFile(copy.bytes, place.url);
    // Google makes a sheet's file whole before it sends any, and ends it with no line break.
    const ends = isGoogleSheet(place.url) ? undefined : endingOf(copy.bytes);
    if (ends) {
      await sleep(READ_AGAIN_AFTER_MS, context.signal);
      const again = await download(place, limits);
      if (!again.bytes || !endsAlike(ends, endingOf(again.bytes)))
        throw new InputError("The file was still being written when it was read. Nothing was imported.");
    }
    return importCopy(context, run, state, { ...copy, digest, ends });
  },
};

function placeOf(context: Context, { url, sandbox }: FeedSettings): Place {
  if (url === undefined) throw new InputError("A feed needs its `url`.");
  if (!sandbox) return publicPlace(fileUrlOf(url));
  return sandboxPlace(context, `/_sandbox/files/${new URL(url).pathname.split("/").at(-1) ?? ""}`);
}

/** With no `freshAt`, so that a feed whose export has stopped goes quiet. */
const unchanged = (state: FeedState | null, seenAtMs: number): Outcome => ({
  summary: UNCHANGED,
  state: state && { ...state, versions: seenAgain(state.versions, seenAtMs) },
});

async function importCopy(
  context: Context,
  { tenantId, id, startedAt, formerState, settings: { url = "", profile } }: Run<FeedSettings>,
  state: FeedState | null,
  { bytes, digest, ends, validators, modifiedAtMs, ageMs }: Copy & { digest: string; ends?: Ending },
): Promise<Outcome> {
  const doubted = ends && state?.ending && doubtAbout(ends, state.ending);
  const zeroes =
    profile !== undefined &&
    (await readProfile(context.database, tenantId, profile)).zeroMissingIn.length > 0;
  const doubt: FieldError | undefined =
    doubted && (zeroes || doubted === "last-row")
      ? { at: `line ${ends.lines}`, detail: `${DOUBTS[doubted]} If it is whole, save the source again.` }
      : undefined;
  const { host } = new URL(url);
  const seenAtMs = startedAt.getTime() - ageMs;
  const former = state ? null : feedState.nullable().parse(formerState);
  let verdict: Verdict | undefined;
  const record = await importFile(
    context,
    tenantId,
    { profile, fileName: host, wait: true },
    doubted === "last-row" ? withoutLastRow(bytes) : bytes,
    {
      fetched: {
        source: id,
        doubt,
        madeAt({ chunks, generatedAt }) {
          const content = hash("sha256", chunks.map((chunk) => hash("sha256", chunk)).join());
          const sighting = { content, seenAtMs, modifiedAtMs, generatedAtMs: generatedAt?.getTime() };
          verdict = former
            ? judgeAfterSaving(sighting, former.versions, digest === former.digest)
            : judge(sighting, state?.versions);
          if (verdict.is !== "new") throw new NoNews();
          return new Date(verdict.versions.madeAtMs);
        },
      },
    },
  ).catch((error: unknown) => {
    if (!(error instanceof NoNews)) throw error;
  });
  if (!verdict) throw new Error("The import did not date its file");
  if (verdict.is === "returned")
    return {
      summary: "The file has gone back to an earlier version, which is taken if it stays for five minutes.",
      state: { ...state, versions: verdict.versions },
      againInMs: RETURN_WAIT_MS,
    };
  // Or a second file with the same cut would pass for whole.
  const lastWhole = ends && state?.ending && isCutWithinLastRow(ends, state.ending) ? state.ending : ends;
  const next: FeedState = { digest, validators, ending: lastWhole, versions: verdict.versions };
  if (!record) return { summary: UNCHANGED, state: next };
  const { products, newProducts, changedProducts } = record;
  return {
    summary: `Read ${count(products, "product")} from ${host}: ${newProducts} new and ${changedProducts} changed.`,
    state: next,
    freshAt: new Date(verdict.versions.madeAtMs),
  };
}
