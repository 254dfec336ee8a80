// A dry run reads what the marketplace shows for every listing, twice. The first reading gives the report.
// The second, a settle time later, also shows what something else has written in between.

import { accountOf, type AccountDatabase, type AccountSql } from "@shelfsync/catalog";
import { marketplaceNamed } from "@shelfsync/registry";
import { z } from "zod";

import { enqueueJob, jobState, readJob } from "../jobs/queries";
import { startJob } from "../jobs/runner";
import { countFindings, countUncomputed, deleteReadings, readPricePairs, readReportPage } from "./queries";
import { findingCount, withExtras, type ReportQuery, type ReportRow } from "./report";

export const dryRunState = jobState.extend({
  step: z
    .string()
    .nullable()
    .describe("first-reading or second-reading. The report is whole once the second is reached"),
  dueAt: z
    .date()
    .nullable()
    .describe(
      "When it goes on. The readings are the account's settle time apart, divided by a sandbox's speed",
    ),
  counts: z.array(findingCount),
  uncomputed: z
    .int()
    .describe("Targets that were read but have no desired value yet, and so are not in the report"),
});

export async function startDryRun(db: AccountDatabase): Promise<z.infer<typeof dryRunState>> {
  await startJob(db, async (tx) => {
    await enqueueJob(tx, "dry-run");
    await deleteReadings(tx);
  });
  return readDryRun(db);
}

export async function readDryRun(db: AccountSql): Promise<z.infer<typeof dryRunState>> {
  const job = await readJob(db, "dry-run");
  return { ...job, counts: await countFindings(db), uncomputed: await countUncomputed(db) };
}

export async function readReport(
  db: AccountSql,
  query: ReportQuery,
): Promise<{ items: ReportRow[]; next: string | null }> {
  const { keep } = marketplaceNamed((await accountOf(db)).marketplace).priceRules;
  const { items, next } = await readReportPage(db, query);
  const pairs = await readPricePairs(db, items);
  return { items: items.map((row) => withExtras(row, pairs.get(row.target), keep)), next };
}
