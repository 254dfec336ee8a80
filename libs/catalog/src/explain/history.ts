import { z } from "zod";

import { code, instant } from "../fields";
import { pagedList } from "../sql/paged-list";
import { pageQuery, type Listing } from "../sql/paging";

/** The filters that the catalog's history and the ledger's audit share. */
export const logQuery = pageQuery.extend({
  sku: code.optional(),
  from: instant.optional(),
  until: instant.optional(),
});

export const newestFirst =
  (table: string) =>
  ({ from, until, ...match }: { from?: string; until?: string }): Omit<Listing<z.ZodObject>, "schema"> => ({
    from: table,
    match,
    where: [
      ["at >= ?", from],
      ["at < ?", until],
    ],
    order: ["at", "id"],
    descending: true,
  });

const row = z.record(z.string(), z.unknown()).nullable();

export const historyList = pagedList(
  logQuery.extend({ tableName: code.optional(), actor: code.optional(), changeId: code.optional() }),
  z.object({
    id: z.int(),
    at: z.date(),
    sku: z.string().nullable(),
    tableName: z.string(),
    oldRow: row,
    newRow: row,
    actor: z.string(),
    changeId: z.string(),
  }),
  newestFirst("catalog.history"),
);
