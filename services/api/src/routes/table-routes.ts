import { bulkReply, deleteRows, saveRows, writeBulk, type Fields, type pageQuery } from "@shelfsync/catalog";
import type { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { route, type Route, type Wire } from "../http/route";
import { paged } from "./paged";

type Write = (...args: Parameters<typeof saveRows>) => Promise<unknown>;

interface Resource<Row, Item, Key> {
  readonly table: string;
  /** In the plural. */
  readonly noun: string;
  readonly row: Row;
  /** What may be set: the key, and any of the other fields. */
  readonly item: Item;
  /** In the order of the table's primary key. */
  readonly key: Key;
  /** Where setting rows takes more than `saveRows`. */
  readonly save?: Write;
}

type Bulk<Name extends string, Item> = Route<
  Name,
  never,
  { items: Wire<z.input<Item>>[] },
  z.output<typeof bulkReply>
>;

/** Lists, sets and deletes the rows of one of a tenant's tables. The list can be narrowed by any field of the key. */
export function tableRoutes<
  Path extends string,
  Row extends z.ZodObject,
  Item extends z.ZodObject,
  Key extends z.ZodObject,
>(
  path: Path,
  { table: name, noun, row, item, key, save = saveRows }: Resource<Row, Item, Key>,
): [
  Route<
    `GET /tenants/:tenant/${Path}`,
    z.input<typeof pageQuery> & Partial<z.input<Key>>,
    never,
    { items: Wire<z.output<Row>>[]; next: string | null }
  >,
  Bulk<`PATCH /tenants/:tenant/${Path}`, Item>,
  Bulk<`POST /tenants/:tenant/${Path}/delete`, Key>,
] {
  const table = { name, key: Object.keys(key.shape) };
  const write = (summary: string, schema: z.ZodType<Fields>, apply: Write): Route["definition"] =>
    route("PATCH /tenants/:tenant", {
      summary,
      body: bulkOf(schema),
      reply: bulkReply,
      handle: ({ database, params, body }) =>
        writeBulk(database, body, table.key, (sql, items) => apply(sql, table, params.tenant, items)),
    }).definition;
  const { definition: list } = route("GET /tenants/:tenant", {
    summary: `List ${noun}`,
    ...paged<z.ZodObject, z.ZodRawShape>({ from: name, schema: row, order: table.key }, key.partial().shape),
  });
  return [
    { name: `GET /tenants/:tenant/${path}`, definition: list },
    {
      name: `PATCH /tenants/:tenant/${path}`,
      definition: write(`Add or change ${noun}; a field left out keeps its value`, item, save),
    },
    { name: `POST /tenants/:tenant/${path}/delete`, definition: write(`Delete ${noun}`, key, deleteRows) },
  ];
}
