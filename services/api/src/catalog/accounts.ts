import {
  account,
  accountRules,
  columnsOf,
  minor,
  pageOf,
  pageQuery,
  percent,
  readAccount,
  readPage,
  saveRows,
  updateRows,
  type Sql,
} from "@shelfsync/catalog";
import { found } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";

const notLive = z.enum(
  ["unmanaged", "dry-run"],
  "must be unmanaged or dry-run; POST go-live checks an account and makes it live",
);
const band = z.strictObject({ fromMinor: minor, percent, plusMinor: minor.default(0) });
const bands = z.object({ items: z.array(band) });

export const accountRoutes = [
  route("GET /tenants/:tenant/accounts", {
    summary: "List a seller's marketplace accounts",
    query: pageQuery,
    reply: pageOf(account),
    handle: ({ database, params, query }) =>
      readPage(database, { from: "catalog.accounts", schema: account, match: params, order: ["id"] }, query),
  }),
  route("GET /tenants/:tenant/accounts/:account", {
    summary: "Show an account",
    reply: account,
    handle: ({ database, params }) => readAccount(database, params),
  }),
  route("PATCH /tenants/:tenant/accounts/:account", {
    summary: "Change an account's rules, leave live mode, or detach it",
    body: z
      .strictObject({
        ...accountRules.shape,
        stockMode: notLive,
        priceMode: notLive,
        contentMode: notLive,
        detached: account.shape.detached,
      })
      .partial(),
    reply: account,
    handle: ({ database, params, body }) =>
      database.transaction(async (sql) => {
        if (body.detached === null) await leaveLiveIfDetached(sql, params);
        const [row] = await updateRows(
          sql,
          "catalog.accounts",
          account,
          { tenant: params.tenant, id: params.account },
          body,
        );
        return found(row, `account ${params.account}`);
      }),
  }),
  route("GET /tenants/:tenant/accounts/:account/markup-bands", {
    summary: "Show an account's markup ladder",
    reply: bands,
    async handle({ database, params }) {
      await readAccount(database, params);
      return {
        items: await database.rows<z.infer<typeof band>>(
          `SELECT ${columnsOf(band)} FROM catalog.markup_bands WHERE (tenant_id, account) = ($1, $2) ORDER BY from_minor`,
          [params.tenant, params.account],
        ),
      };
    },
  }),
  route("PUT /tenants/:tenant/accounts/:account/markup-bands", {
    summary: "Replace an account's markup ladder, as one change",
    body: z.strictObject({
      items: z
        .array(band)
        .max(100)
        .refine(
          (items) => new Set(items.map(({ fromMinor }) => fromMinor)).size === items.length,
          "two bands start at the same price",
        ),
    }),
    reply: bands,
    handle: ({ database, params, body }) =>
      database.transaction(async (sql) => {
        await readAccount(sql, params);
        await sql.rows(
          "DELETE FROM catalog.markup_bands WHERE (tenant_id, account) = ($1, $2) AND from_minor <> ALL($3)",
          [params.tenant, params.account, body.items.map(({ fromMinor }) => fromMinor)],
        );
        const rows = body.items.map((item) => ({ ...item, account: params.account }));
        await saveRows(
          sql,
          { name: "catalog.markup_bands", key: ["account", "fromMinor"] },
          params.tenant,
          rows,
        );
        return body;
      }),
  }),
];

/** Others may have written to it meanwhile, so an account that comes back goes through the go-live checks again. */
async function leaveLiveIfDetached(sql: Sql, params: { tenant: string; account: string }): Promise<void> {
  const set = ["stock_mode", "price_mode", "content_mode"]
    .map((mode) => `${mode} = replace(${mode}, 'live', 'dry-run')`)
    .join();
  await sql.rows(
    `UPDATE catalog.accounts SET ${set} WHERE (tenant_id, id) = ($1, $2) AND detached IS NOT NULL`,
    [params.tenant, params.account],
  );
}
