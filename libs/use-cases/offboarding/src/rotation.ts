import type { AccountKey, Keyring, Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { countUnderOtherKeys, replaceSealed, scanTable, underOtherKey } from "./table-queries";
import { SEALED, type SealedColumn } from "./tables";

const outcome = z.object({
  table: z.string(),
  resealed: z.int(),
  left: z.int().describe("Still under another key"),
  unreadable: z.int().describe("Those of them that no key in the list opens"),
});
export const rotation = z.object({
  left: z.int().describe("At 0, the other keys can be dropped"),
  tables: z.array(outcome),
});

/** Seals again, with the first key, all that another key sealed. */
export async function resealAll(sql: Sql, keyring: Keyring): Promise<z.infer<typeof outcome>[]> {
  const outcomes = [];
  for (const sealed of SEALED) outcomes.push(await reseal(sql, keyring, sealed));
  return outcomes;
}

async function reseal(sql: Sql, keyring: Keyring, sealed: SealedColumn): Promise<z.infer<typeof outcome>> {
  const { table, key, column, owner } = sealed;
  const header = keyring.currentHeader;
  const select = `${owner}, ${column} AS former`;
  const scan = { table, key, select, where: underOtherKey(column, header), value: header, pageSize: 200 };
  let [resealed, unreadable] = [0, 0];
  for await (const page of scanTable<AccountKey & { former: Buffer }>(sql, scan)) {
    const rows = [];
    for (const row of page)
      try {
        rows.push({ ...row, fresh: keyring.seal(row, keyring.open(row, row.former)) });
      } catch {
        unreadable++;
      }
    resealed += await replaceSealed(sql, sealed, rows);
  }
  return { table, resealed, unreadable, left: await countUnderOtherKeys(sql, sealed, header) };
}
