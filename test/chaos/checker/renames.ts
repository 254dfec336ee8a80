import type { Outcome } from "./evidence.ts";
import type { Findings } from "./findings.ts";
import { lastOf } from "./truth.ts";

/** All else knows a product by its first SKU, and so would not see a row that a rename has left behind. */
export function renamesAreWhole({ journal, end }: Outcome, findings: Findings): void {
  for (const { table, sku, stored } of end.skusInUse) {
    const wanted = lastOf(journal.renames, sku) ?? sku;
    findings.expect(stored === wanted, () => `${table} has ${stored}, though its SKU is now ${wanted}`);
  }
}
