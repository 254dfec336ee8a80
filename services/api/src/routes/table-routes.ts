import { bulkReply, deleteRows, saveRows, writeBulk, type Fields } from "@shelfsync/catalog";
import type { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import type { Needs } from "../http/needs";
import { route, type Route } from "../http/route";
import { paged } from "./paged";

type Write = (...args: Parameters<typeof saveRows>) => Promise<unknown>;

interface Resource {
  readonly table: string;
  /** In the plural. */
  readonly noun: string;
  readonly row: z.ZodObject;
  /** What may be set: the key, and any of the other fields. */
  readonly item: z.ZodObject;
  /** In the order of the table's primary key. */
  readonly key: z.ZodObject;
  /** Where setting rows takes more than `saveRows`. */
  readonly save?: Write;
}

/** Lists, sets and deletes the rows of one of a tenant's tables. The list can be narrowed by any field of the key. */
export function tableRoutes(
  path: string,
  resource: Resource,
  needs: Readonly<Record<"set" | "remove", Needs>>,
): [list: Route, set: Route, remove: Route] {
  const { noun, row, item, key, save = saveRows } = resource;
  const table = { name: resource.table, key: Object.keys(key.shape) };
  // The type names only the path's parameters.
  const base = `/tenants/:tenant/${path}` as "/tenants/:tenant";
  const write = (
    name: `${"PATCH" | "POST"} ${typeof base}${"" | "/delete"}`,
    summary: string,
    needed: Needs,
    schema: z.ZodType<Fields>,
    apply: Write,
  ): Route =>
    route(name, {
      summary,
      needs: needed,
      body: bulkOf(schema),
      reply: bulkReply,
      handle: ({ database, params, body }) =>
        writeBulk(database, body, table.key, (sql, items) => apply(sql, table, params.tenant, items)),
    });
  const list = paged({ from: table.name, schema: row, order: table.key }, key.partial().shape);
  return [
    route(`GET ${base}`, { summary: `List ${noun}`, needs: "any-key", ...list }),
    write(`PATCH ${base}`, `Add or change ${noun}; a field left out keeps its value`, needs.set, item, save),
    write(`POST ${base}/delete`, `Delete ${noun}`, needs.remove, key, deleteRows),
  ];
}
