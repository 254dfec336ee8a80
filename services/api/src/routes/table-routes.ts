import {
  bulkReply,
  deleteRows,
  saveRows,
  validItems,
  writeBulk,
  type Fields,
  type Sql,
} from "@shelfsync/catalog";
import type { Caller } from "@shelfsync/context";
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

/** Any key may list. */
interface Rights {
  readonly set: Needs;
  readonly remove: Needs;
  /** Refuses the whole request if the caller may not set what these items give. */
  readonly check?: (caller: Caller, items: Fields[], sql: Sql, tenantId: string) => Promise<void> | void;
  /** A listed row, as this caller may see it. */
  readonly show?: (caller: Caller, row: Fields) => Fields;
}

/** Lists, sets and deletes the rows of one of a tenant's tables. The list can be narrowed by any field of the key. */
export function tableRoutes(
  path: string,
  resource: Resource,
  { set, remove, check, show }: Rights,
): [list: Route, set: Route, remove: Route] {
  const { noun, row, item, key, save = saveRows } = resource;
  const table = { name: resource.table, key: Object.keys(key.shape) };
  // The type names only the path's parameters.
  const base = `/tenants/:tenant/${path}` as "/tenants/:tenant";
  const write = (
    name: `${"PATCH" | "POST"} ${typeof base}${"" | "/delete"}`,
    summary: string,
    needs: Needs,
    schema: z.ZodType<Fields>,
    apply: Write,
    permit?: Rights["check"],
  ): Route =>
    route(name, {
      summary,
      needs,
      body: bulkOf(schema),
      reply: bulkReply,
      async handle({ database, caller, params, body }) {
        await permit?.(caller, validItems(body), database, params.tenant);
        return writeBulk(database, body, table.key, (sql, items) => apply(sql, table, params.tenant, items));
      },
    });
  const list = paged({ from: table.name, schema: row, order: table.key }, key.partial().shape);
  return [
    route(`GET ${base}`, {
      summary: `List ${noun}`,
      needs: "any-key",
      ...list,
      async handle(call) {
        const page = await list.handle(call);
        return show ? { ...page, items: page.items.map((each) => show(call.caller, each)) } : page;
      },
    }),
    write(`PATCH ${base}`, `Add or change ${noun}; a field left out keeps its value`, set, item, save, check),
    write(`POST ${base}/delete`, `Delete ${noun}`, remove, key, deleteRows),
  ];
}
