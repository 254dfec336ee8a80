// The content lane: its guard, and its dry run.

import type { LanePolicy } from "@shelfsync/lanes";
import {
  decideRows,
  readContent,
  selectDue,
  selectUncheckedContent,
  toContentWrite,
  type ContentObservation,
  type Coupling,
  type Decision,
  type UncheckedContent,
} from "@shelfsync/ledger";
import type { ContentReader, ContentWrite, ContentWriter, Problem } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

const CHECKED_AT_ONCE = 1000;

export function contentPolicy(
  context: AccountContext,
  writer: ContentWriter,
  reader: ContentReader,
  coupling: Coupling | undefined,
): LanePolicy<ContentWrite> {
  const { database, account } = context;
  const lane = { ...account, kind: "content" } as const;
  return {
    kind: "content",
    writer,
    toWrite: toContentWrite,
    due: () => selectDue(database, lane, writer.maxItems, coupling),
    async check() {
      const changed = await selectUncheckedContent(database, lane, "live", CHECKED_AT_ONCE);
      await decideRows(context, "content", changed.map(guardContent));
      return changed.length > 0;
    },
    // Says what a write would change, which takes a read-back.
    async dryRun() {
      const rows = await selectUncheckedContent(database, lane, "dry-run", reader.maxItems);
      const sound = rows.filter((row) => !row.detail.hold);
      const observed = sound.length > 0 ? await readContent(context, reader, sound) : [];
      await decideRows(context, "content", [
        ...rows.flatMap((row) => (row.detail.hold ? asDryRun(row, row.detail.hold) : [])),
        ...observed.map((observation) => asDryRun(observation.row, describe(observation))),
      ]);
      return rows.length > 0;
    },
  };
}

function guardContent(row: UncheckedContent): Decision {
  const { hold, fields } = row.detail;
  if (hold) return { row, stage: "held", outcome: { status: "held", ...hold } };
  if (Object.keys(fields).length > 0) return { row, stage: "send" };
  return {
    row,
    stage: "send",
    outcome: { status: "confirmed", code: "no-content", message: "The catalog has nothing to say of it" },
  };
}

function asDryRun(row: UncheckedContent, { code, message }: Problem): Decision {
  return { row, stage: "check", outcome: { status: "dry-run", code, message } };
}

function describe({ differing, replacesPhotos }: ContentObservation<UncheckedContent>): Problem {
  if (!differing) return { code: "not-listed", message: "The marketplace has no such listing" };
  const changes = replacesPhotos ? [...differing, "photos, which cannot be compared"] : differing;
  return changes.length > 0
    ? { code: "differs", message: `It would change: ${changes.join(", ")}` }
    : { code: "same", message: "The marketplace shows this content" };
}
