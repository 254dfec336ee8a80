import type { AccountSql } from "@shelfsync/catalog";

import type { Report } from "./report";

export const saveReport = (db: AccountSql, report: Report): Promise<unknown> =>
  db.query(
    "INSERT INTO api.doctor_reports VALUES ($1, $2, $3) ON CONFLICT (tenant_id, account) DO UPDATE SET report = $3",
    report,
  );

export async function readLastReport(db: AccountSql): Promise<Report | null> {
  const [last] = await db.query<{ report: Report }>(
    "SELECT report FROM api.doctor_reports WHERE (tenant_id, account) = ($1, $2)",
  );
  return last?.report ?? null;
}
