import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The block of SQL under a heading of docs/production/recovery.md. */
export function manualSql(checkout: string, heading: string): string {
  const manual = readFileSync(join(checkout, "docs/production/recovery.md"), "utf8");
  const section = manual.split(/^## /m).find((each) => each.startsWith(`${heading}\n`));
  const sql = /```sql$([^]*?)```/m.exec(section ?? "")?.[1];
  if (!sql) throw new Error(`docs/production/recovery.md has no SQL under "${heading}"`);
  return sql;
}

/** The statements that make a restored database doubt what it knows. */
export function doubtingStatements(checkout: string): string[] {
  const statements = manualSql(checkout, "Restoring Postgres").match(/UPDATE [^;]+/g);
  if (!statements) throw new Error("docs/production/recovery.md no longer says how to restore the ledger");
  return statements;
}
