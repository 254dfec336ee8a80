import type { Sql } from "@shelfsync/catalog";
import type { LanePolicy } from "@shelfsync/lanes";
import {
  decideRows,
  DIRTY_IN_LANE,
  DUE_COLUMNS,
  laneValues,
  readContent,
  selectDue,
  toContentWrite,
  type ContentDetail,
  type ContentObservation,
  type Coupling,
  type Decision,
  type DueRow,
  type LaneKey,
} from "@shelfsync/ledger";
import type { ContentReader, ContentWrite, ContentWriter } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

interface ChangedContent extends DueRow {
  readonly detail: ContentDetail;
}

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
    async vet() {
      const changed = await selectChanged(database, lane, "live", CHECKED_AT_ONCE);
      await decideRows(context, "content", changed.map(vet));
      return changed.length > 0;
    },
    async rehearse() {
      const rows = await selectChanged(database, lane, "dry-run", reader.maxItems);
      const sound = rows.filter((row) => !row.detail.hold);
      const sightings = sound.length > 0 ? await readContent(context, reader, sound) : [];
      const words = [
        ...rows.flatMap((row) => (row.detail.hold ? [{ row, ...row.detail.hold }] : [])),
        ...sightings.map((sighting) => ({ row: sighting.row, ...describe(sighting) })),
      ];
      await decideRows(
        context,
        "content",
        words.map(({ row, code, message }) => ({
          row,
          stage: "check",
          outcome: { status: "dry-run", code, message },
        })),
      );
      return rows.length > 0;
    },
  };
}

function vet(row: ChangedContent): Decision {
  const { hold, fields } = row.detail;
  if (hold) return { row, stage: "held", outcome: { status: "held", ...hold } };
  if (Object.keys(fields).length > 0) return { row, stage: "send" };
  return {
    row,
    stage: "send",
    outcome: { status: "confirmed", code: "no-content", message: "The catalog has nothing to say of it" },
  };
}

function describe({ differing, replacesPhotos }: ContentObservation<DueRow>): {
  code: string;
  message: string;
} {
  if (!differing) return { code: "not-listed", message: "The marketplace has no such listing" };
  const changes = replacesPhotos ? [...differing, "photos, which cannot be compared"] : differing;
  return changes.length > 0
    ? { code: "differs", message: `It would change: ${changes.join(", ")}` }
    : { code: "same", message: "The marketplace shows this content" };
}

function selectChanged(
  sql: Sql,
  lane: LaneKey,
  mode: "live" | "dry-run",
  limit: number,
): Promise<ChangedContent[]> {
  return sql.rows<ChangedContent>(
    `SELECT ${DUE_COLUMNS} FROM delivery.ledger l
     WHERE ${DIRTY_IN_LANE} AND l.mode = $4 AND l.stage = 'check' AND l.lease_id IS NULL ORDER BY l.due_at LIMIT $5`,
    [...laneValues(lane), mode, limit],
  );
}
