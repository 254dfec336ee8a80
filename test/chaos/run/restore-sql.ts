import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The statements that make a restored database doubt what it knows, as the manual gives them. */
export function doubtingStatements(checkout: string): string[] {
  const manual = readFileSync(join(checkout, "docs/production/recovery.md"), "utf8");
  const procedure = /^## Restoring Postgres$([^]*?)^## /m.exec(manual)?.[1];
  const statements = procedure?.match(/UPDATE (delivery\.ledger|catalog\.order_requests) [^;]+/g);
  if (!statements) throw new Error("docs/production/recovery.md no longer says how to restore the ledger");
  return statements;
}
