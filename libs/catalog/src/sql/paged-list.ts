import type { z } from "zod";

import type { Sql } from "../database";
import { pageOf, readPage, type Listing, type pageQuery } from "./paging";

type Page = z.output<typeof pageQuery>;

/** A list that is read page by page, with the schemas of its request and its reply. A null tenant means all. */
interface PagedList<Query extends z.ZodType, Item extends z.ZodObject> {
  readonly query: Query;
  readonly reply: ReturnType<typeof pageOf<Item>>;
  read(sql: Sql, tenant: string | null, query: z.output<Query>): ReturnType<typeof readPage<Item>>;
}

/** `select` turns the request's filters into the rows to list. `read` narrows them to its tenant. */
export function pagedList<Query extends z.ZodType<Page>, Item extends z.ZodObject>(
  query: Query,
  schema: Item,
  select: (
    filters: Omit<z.output<Query>, keyof Page>,
    tenant: string | null,
  ) => Omit<Listing<Item>, "schema">,
): PagedList<Query, Item> {
  return {
    query,
    reply: pageOf(schema),
    read(sql, tenant, { limit, cursor, ...filters }) {
      const rows = select(filters, tenant);
      return readPage(sql, { ...rows, schema, match: { ...rows.match, tenant } }, { limit, cursor });
    },
  };
}
