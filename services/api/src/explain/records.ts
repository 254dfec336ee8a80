import { code, instant, pageOf, pageQuery, readPage, slug, type Condition } from "@shelfsync/catalog";
import { z } from "zod";

import { route } from "../http/route";

const text = z.string().nullable();
const row = z.record(z.string(), z.unknown()).nullable();

const change = z.object({
  id: z.int(),
  at: z.date(),
  sku: text,
  tableName: z.string(),
  oldRow: row,
  newRow: row,
  actor: z.string(),
  changeId: z.string(),
});

const outcome = z.object({
  id: z.int(),
  at: z.date(),
  marketplace: z.string(),
  account: z.string(),
  target: z.string(),
  sku: z.string(),
  action: z.string(),
  value: z.int(),
  cause: z.string(),
  status: z.string(),
  vendorCode: text,
  message: text,
  latencyMs: z.int().nullable(),
});

const period = pageQuery.extend({
  sku: code.optional(),
  from: instant.optional(),
  until: instant.optional(),
});

const within = (from: string | undefined, until: string | undefined): Condition[] => [
  ["at >= ?", from],
  ["at < ?", until],
];
const NEWEST_FIRST = { order: ["at", "id"], descending: true };

export const recordRoutes = [
  route("GET /tenants/:tenant/history", {
    summary: "List changes to the catalog and who made them, newest first",
    query: period.extend({ tableName: code.optional(), actor: code.optional(), changeId: code.optional() }),
    reply: pageOf(change),
    handle: ({ database, params, query: { limit, cursor, from, until, ...match } }) =>
      readPage(
        database,
        {
          from: "catalog.history",
          schema: change,
          match: { ...params, ...match },
          where: within(from, until),
          ...NEWEST_FIRST,
        },
        { limit, cursor },
      ),
  }),
  route("GET /tenants/:tenant/audit", {
    summary: "List what was sent, held and found to drift, with the marketplaces' verdicts, newest first",
    query: period.extend({ account: slug.optional(), action: code.optional(), status: code.optional() }),
    reply: pageOf(outcome),
    handle: ({ database, params, query: { limit, cursor, from, until, ...match } }) =>
      readPage(
        database,
        {
          from: "delivery.audit",
          schema: outcome,
          match: { ...params, ...match },
          where: within(from, until),
          ...NEWEST_FIRST,
        },
        { limit, cursor },
      ),
  }),
];
