// Whether a file is news, and when it was made. Too late a time would put units that have shipped since back on sale (G5).

import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

const CONTENTS_KEPT = 20;
/** Caches that disagree, as Google's do after an edit, have settled by then. */
export const RETURN_WAIT_MS = 5 * 60_000;
/** A wrong time zone is within this. A date beyond it would make every later file seem old. */
const FURTHEST_AHEAD_MS = 86_400_000;

/** The file's own date outranks its server's. */
const DATES = ["generatedAtMs", "modifiedAtMs"] as const;

export const versions = z.object({
  /** Digests of the rows of the files that were taken, newest first. */
  contents: z.array(z.string()),
  generatedAtMs: z.number().optional(),
  modifiedAtMs: z.number().optional(),
  /** Of the newest. */
  madeAtMs: z.number(),
  /** The newest was still being served then. */
  seenAtMs: z.number(),
  /** An earlier content that is being served again, with no date to say that it is new. */
  returned: z.object({ content: z.string(), sinceMs: z.number() }).optional(),
});
export type Versions = z.infer<typeof versions>;

export interface Sighting extends Pick<Versions, (typeof DATES)[number]> {
  readonly content: string;
  /** When it left its own server. */
  readonly seenAtMs: number;
}

export interface Verdict {
  readonly is: "new" | "unchanged" | "returned";
  readonly versions: Versions;
}

export const seenAgain = (known: Versions, seenAtMs: number): Versions => ({
  ...known,
  seenAtMs: Math.max(known.seenAtMs, seenAtMs),
  returned: undefined,
});

/**
 * Saving a source has its next file taken, whatever its date. It is still dated by what came before, or an old
 * file would pass for a count of this moment.
 */
export function judgeAfterSaving(sighting: Sighting, former: Versions, isSameFile: boolean): Verdict {
  const known = { ...former, contents: [] };
  for (const name of DATES) if ((sighting[name] ?? Infinity) < (former[name] ?? 0)) known[name] = undefined;
  const { versions } = judge(sighting, known);
  const isSame = isSameFile || sighting.content === former.contents[0];
  return { is: "new", versions: isSame ? { ...versions, madeAtMs: former.madeAtMs } : versions };
}

export function judge(sighting: Sighting, known: Versions | undefined): Verdict {
  const { content, seenAtMs } = sighting;
  const dates = DATES.flatMap((name) => {
    const ms = sighting[name];
    if (ms === undefined || ms > seenAtMs + FURTHEST_AHEAD_MS) return [];
    return { name, ms, gainMs: ms - (known?.[name] ?? -Infinity) };
  });
  // A date that stands still while the rows change says nothing of them.
  const later = dates.filter(({ gainMs }) => gainMs > 0);
  const laterDates = Object.fromEntries(later.map(({ name, ms }) => [name, ms]));
  const datedMs = Math.min(seenAtMs, ...later.map(({ ms }) => ms));
  if (!known)
    return { is: "new", versions: { ...laterDates, contents: [content], madeAtMs: datedMs, seenAtMs } };
  if (content === known.contents[0])
    return { is: "unchanged", versions: { ...seenAgain(known, seenAtMs), ...laterDates } };

  const telling = dates.find(({ gainMs }) => gainMs !== 0);
  if (telling && telling.gainMs < 0)
    throw new InputError(
      `The file is dated ${new Date(telling.ms).toISOString()}, before the last one, as an old copy from a cache would be. ` +
        "Nothing was imported. If it is right, save the source again.",
    );
  if (!telling && known.contents.includes(content)) {
    const sinceMs = known.returned?.content === content ? known.returned.sinceMs : seenAtMs;
    if (seenAtMs - sinceMs < RETURN_WAIT_MS)
      return { is: "returned", versions: { ...known, returned: { content, sinceMs } } };
  }
  return {
    is: "new",
    versions: {
      ...seenAgain(known, seenAtMs),
      ...laterDates,
      contents: [...new Set([content, ...known.contents])].slice(0, CONTENTS_KEPT),
      // With no date, all we know is that it came after its predecessor was last seen.
      madeAtMs: Math.max(known.madeAtMs + 1, telling ? datedMs : known.seenAtMs),
    },
  };
}
