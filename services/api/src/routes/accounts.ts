import * as catalog from "@shelfsync/catalog";
import { fieldsGiven, requireSettings, WHOLE_PRODUCTS } from "@shelfsync/context";
import { changeAccount, saveListings } from "@shelfsync/onboarding";
import { z } from "zod";

import { byContent } from "../http/needs";
import { route } from "../http/route";
import { tableRoutes } from "./table-routes";

const { account, accountList, markupBand } = catalog;

interface AccountCall {
  readonly database: catalog.Database;
  readonly params: { readonly tenant: string; readonly account: string };
}

export const keyOf = ({ params }: AccountCall): catalog.AccountKey => ({
  tenantId: params.tenant,
  account: params.account,
});

/** The database, bound to the account in the path. It is a 404 if there is none. */
export async function forAccount(call: AccountCall): Promise<catalog.AccountDatabase> {
  await catalog.readAccount(call.database, call.params);
  return catalog.accountDatabase(call.database, keyOf(call));
}

export const distinctBy =
  <Field extends string>(field: Field) =>
  (items: readonly Record<Field, unknown>[]): boolean =>
    new Set(items.map((item) => item[field])).size === items.length;

const notLive = z.enum(
  ["unmanaged", "dry-run"],
  "must be unmanaged or dry-run; POST go-live checks an account and makes it live",
);
const bands = z.object({ items: z.array(markupBand) });

export const accountRoutes = [
  route("GET /tenants/:tenant/accounts", {
    summary: "List a seller's marketplace accounts",
    needs: "any-key",
    query: accountList.query,
    reply: accountList.reply,
    handle: ({ database, params, query }) => accountList.read(database, params.tenant, query),
  }),
  route("GET /tenants/:tenant/accounts/:account", {
    summary: "Show an account",
    needs: "any-key",
    reply: account,
    handle: ({ database, params }) => catalog.readAccount(database, params),
  }),
  route("PATCH /tenants/:tenant/accounts/:account", {
    summary: "Change an account's rules, leave live mode, or detach it",
    needs: byContent("prices", "content", "settings"),
    body: z
      .strictObject({
        ...catalog.accountRules.shape,
        stockMode: notLive,
        priceMode: notLive,
        contentMode: notLive,
        detached: account.shape.detached,
      })
      .partial(),
    reply: account,
    async handle(call) {
      requireSettings(call.caller, fieldsGiven([call.body]));
      return changeAccount(await forAccount(call), call.body);
    },
  }),
  route("GET /tenants/:tenant/accounts/:account/markup-bands", {
    summary: "Show an account's markup ladder",
    needs: "any-key",
    reply: bands,
    handle: async (call) => ({ items: await catalog.readMarkupBands(await forAccount(call)) }),
  }),
  route("PUT /tenants/:tenant/accounts/:account/markup-bands", {
    summary: "Replace an account's markup ladder, as one change",
    needs: "prices",
    body: z.strictObject({
      items: z
        .array(markupBand)
        .max(100)
        .refine(distinctBy("fromMinor"), "two bands start at the same price"),
    }),
    reply: bands,
    async handle(call) {
      await catalog.replaceMarkupBands(await forAccount(call), call.body.items);
      return call.body;
    },
  }),
  ...tableRoutes(
    "listings",
    { ...catalog.listingTable, save: saveListings },
    {
      set: byContent("prices", "settings"),
      remove: { all: WHOLE_PRODUCTS },
      check: (caller, items) => requireSettings(caller, fieldsGiven(items, ["account", "offerId"])),
    },
  ),
  ...tableRoutes("product-rules", catalog.productRuleTable, {
    set: byContent("prices", "settings"),
    remove: { all: ["prices", "settings"] },
    check: (caller, items) => requireSettings(caller, fieldsGiven(items, ["account", "kind", "name"])),
  }),
  ...tableRoutes("holidays", catalog.holidayTable, { set: "settings", remove: "settings" }),
];
