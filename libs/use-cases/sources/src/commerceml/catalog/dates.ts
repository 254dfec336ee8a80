// G5: a count that is dated too late puts what has shipped since back on sale.

import type { Sql } from "@shelfsync/catalog";
import { InputError } from "@shelfsync/runtime";

import type { Run } from "../../kind";
import type { Settings } from "../settings";
import { countFilesDated, inZone, readPrecedents, saveDate } from "./job-queries";
import type { Survey } from "./survey";

const DAY_MS = 86_400_000;

export interface Dating {
  readonly countedAt: Date;
  /** For a repeated file that has no time: its date if stock has gone back to the same figures, and it is fresh after all. */
  readonly perhapsAt?: Date;
}

export async function dateFile(
  sql: Sql,
  run: Run<Settings>,
  jobId: number,
  { stamp, digest, hasPrices }: Survey,
  arrivedAt: Date,
): Promise<Dating> {
  const { timeZone } = run.settings;
  const stampMs = stamp && (stamp.instant ?? (await inZone(sql, stamp, timeZone))).getTime();
  const aheadMs = (stampMs ?? 0) - arrivedAt.getTime();
  if (aheadMs > DAY_MS)
    throw new InputError(`The file is dated ${stamp?.local ?? ""}, in the future. Check 1C's clock.`);

  const before = await readPrecedents(sql, run, digest, timeZone);
  // A clock that was ahead once is taken to be so still, or a delayed file would pass for a fresh one.
  const latestMs =
    stampMs === undefined ? Infinity : stampMs + (stamp?.hasTime ? -before.clockLeadMs : DAY_MS);
  const latestAt = new Date(Math.min(latestMs, arrivedAt.getTime()));
  const datedAt = before.sameAt ?? latestAt;
  // Dates have whole seconds at best. Of different files with one date, the last to come wins.
  const countedAt = before.sameAt ?? new Date(datedAt.getTime() + (await countFilesDated(sql, run, datedAt)));
  const clockLeadMs = stamp?.hasTime ? Math.max(0, aheadMs) : 0;
  await saveDate(sql, jobId, { digest, hasPrices, timeZone, clockLeadMs, datedAt, countedAt });
  return { countedAt, perhapsAt: before.sameAt && !stamp?.hasTime ? latestAt : undefined };
}
