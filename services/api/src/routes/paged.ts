import { pageOf, pageQuery, readPage, type Listing } from "@shelfsync/catalog";
import type { z } from "zod";

import type { Definition } from "../http/route";

type Query<Filters extends z.ZodRawShape> = z.ZodObject<typeof pageQuery.shape & Filters, z.core.$strict>;

/** The parts of a route that gives a list by pages. The path's parameters narrow it, and so does each filter that is given. */
export function paged<Row extends z.ZodObject, Filters extends z.ZodRawShape = typeof pageQuery.shape>(
  list: Omit<Listing<Row>, "match">,
  filters?: Filters,
): Omit<Definition<string, Query<Filters>, z.ZodNever, ReturnType<typeof pageOf<Row>>>, "summary" | "needs"> {
  return {
    query: pageQuery.extend(filters ?? {}) as Query<Filters>,
    reply: pageOf(list.schema),
    handle({ database, params, query }) {
      const { limit, cursor, ...match } = query as z.output<typeof pageQuery>;
      return readPage(database, { ...list, match: { ...params, ...match } }, { limit, cursor }) as never;
    },
  };
}
