import {
  code,
  rejection,
  saveInspections,
  slug,
  writeBulk,
  type Database,
  type InspectedReturn,
  type ParsedItems,
  type Verdict,
  type Verdicts,
} from "@shelfsync/catalog";
import { keyBy } from "es-toolkit";
import { z } from "zod";

/** An order's or a return's id. Postgres would refuse the whole batch for one control character. */
export const vendorId = code.regex(/^[^\p{Cc}\p{Cs}]*$/u, "must have no control characters");

export const inspection = z.strictObject({ account: slug, returnId: vendorId, sellable: z.boolean() });
type Inspection = z.infer<typeof inspection>;

const WHY_NO_STOCK = {
  "already-counted":
    "the shelf was counted after this return was reported, so the count is taken to include it. If it does not, count again.",
  "no-figure": "the warehouse has no figure for this product. Count it.",
  "not-restocked": "Shelfsync has taken no such units out of a count that it keeps.",
};

export function inspectReturns(
  database: Database,
  tenantId: string,
  items: ParsedItems<Inspection>,
): Promise<Verdicts> {
  return writeBulk(database, items, ["account", "returnId"], async (sql, batch) => {
    const saved = keyBy(await saveInspections(sql, tenantId, batch), keyOf);
    return new Map(batch.map((item) => [item, verdictOf(item, saved[keyOf(item)])]));
  });
}

const keyOf = (item: { account: string; returnId: string }): string => `${item.account}/${item.returnId}`;

function verdictOf({ returnId, sellable }: Inspection, saved: InspectedReturn | undefined): Verdict {
  if (!saved) return rejection("not-found", `There is no return ${returnId}.`);
  const why = saved.notAdded ?? (sellable && !saved.restocked ? "not-restocked" : null);
  if (why === null) return { status: "done" };
  return { status: "done", code: why, detail: `No stock was added: ${WHY_NO_STOCK[why]}` };
}
