import { databaseNow } from "@shelfsync/catalog";
import type { ContentReader, ContentWrite } from "@shelfsync/ports";

import { differingFields, hashFields, type ContentDetail } from "../desired/content-fields";
import type { DueRow, LedgerContext } from "../row";
import { saveObservations } from "./save";

export interface ContentObservation<Row> {
  readonly row: Row;
  /** Null if the marketplace has no such listing. */
  readonly differing: readonly string[] | null;
  /** A write would send photos, and the marketplace does not say whether it has those already. */
  readonly replacesPhotos: boolean;
  /** The hash of what it shows, which is the row's own value where nothing differs. */
  readonly shownValue: number | null;
}

export function toContentWrite({ target, detail }: DueRow): ContentWrite {
  return { target, fields: (detail as ContentDetail).fields };
}

/** Reads these rows' listings, and stores what they show for `delivery.content_differences`. */
export async function readContent<Row extends DueRow>(
  { database, account }: LedgerContext,
  reader: ContentReader,
  rows: readonly Row[],
): Promise<ContentObservation<Row>[]> {
  const readAt = await databaseNow(database);
  const live = await reader.read(rows.map(toContentWrite));
  const observed = rows.map((row) => {
    const [{ fields }, shown] = [toContentWrite(row), live.get(row.target)];
    return {
      row,
      replacesPhotos: "photos" in fields && shown?.photos === undefined,
      differing: shown ? differingFields(fields, shown) : null,
      shownValue: shown ? hashFields({ ...fields, ...shown }) : null,
    };
  });
  const observations = observed.map(({ row: { target }, shownValue }) => ({
    target,
    value: shownValue,
    detail: live.get(target) ?? null,
  }));
  await saveObservations(database, { ...account, kind: "content" }, observations, readAt);
  return observed;
}
