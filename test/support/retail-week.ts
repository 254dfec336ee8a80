import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { parse } from "csv-parse/sync";
import fc from "fast-check";

/** The real week in SHELFSYNC_SHARED_DIR, or else a generated one of the same shape. */
export async function retailWeek() {
  const folder = process.env.SHELFSYNC_SHARED_DIR
    ? join(process.env.SHELFSYNC_SHARED_DIR, "data")
    : await generateWeek();
  const read = (name) => parse(readFileSync(join(folder, name)), { columns: true });
  return {
    catalogPath: join(folder, "retail-catalog.csv"),
    catalog: read("retail-catalog.csv"),
    lines: read("retail-orders.csv"),
  };
}

async function generateWeek() {
  const folder = mkdtempSync(join(tmpdir(), "shelfsync-week-"));
  const skus = Array.from({ length: 300 }, (_, index) => `${10_000 + (index >> 1)}${index % 2 ? "a" : "A"}`);
  const draws = await fc.sample(
    fc.noBias(fc.tuple(fc.constantFrom(...skus), fc.integer({ min: 1, max: 12 }))),
    {
      seed: 1,
      numRuns: 2100,
    },
  );
  const lines = draws.map(([sku, quantity], index) => {
    const [invoice, day] = [Math.floor(index / 10), 14 + Math.floor(index / 300)];
    const [id, sign] = invoice % 11 === 10 ? [`C${invoice}`, -1] : [invoice, invoice % 29 === 28 ? -1 : 1];
    return `${id},2011-11-${day} 12:00:00,${sku},${sign * quantity},1.00`;
  });
  writeFileSync(
    join(folder, "retail-orders.csv"),
    ["order_id,placed_at,sku,quantity,unit_price", ...lines].join("\n"),
  );
  writeFileSync(
    join(folder, "retail-catalog.csv"),
    ["sku,title,price,on_hand", ...skus.map((sku, index) => `${sku},Item,1.00,${20 + (index % 50)}`)].join(
      "\n",
    ),
  );
  return folder;
}
