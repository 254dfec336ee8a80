import { buffer } from "node:stream/consumers";

import type { Command } from "@commander-js/extra-typings";
import type { RouteName } from "@shelfsync/client";
import { InputError } from "@shelfsync/runtime";
import { chunk } from "es-toolkit";

import { api, listAll } from "./api";
import { forAccount, forTenant, type AccountOptions } from "./options";
import { print, printList } from "./output";

const ITEMS_PER_REQUEST = 1000;

/** The fields that each list shows as a table. */
const RESOURCES = {
  products: ["sku", "title", "listPriceMinor", "costMinor", "barcode"],
  stock: ["sku", "warehouse", "onHand", "reserved", "available"],
  warehouses: ["id", "countKeptBy", "keptOffSale"],
  bundles: ["bundleSku", "partSku", "quantity"],
  listings: ["account", "offerId", "sku", "paused", "stockMode", "priceMode"],
  "exchange-rates": ["fromCurrency", "toCurrency", "rate", "validFrom", "validUntil", "source", "doubt"],
  "content-overrides": ["sku", "account", "offerId", "title", "category"],
  "former-skus": ["formerSku", "sku", "renamedAt"],
} as const;
type Resource = keyof typeof RESOURCES;

const FIELDS_HELP = "fields of /v1/openapi.json, as FIELD=TEXT, or as FIELD:=JSON for numbers, true and null";

type BulkRoute = Extract<
  RouteName,
  `PATCH /tenants/:tenant/${Resource}` | `POST /tenants/:tenant/${Resource}/${"delete" | "rename"}`
>;

export function addCatalogCommands(program: Command): void {
  for (const resource of Object.keys(RESOURCES) as Resource[]) {
    const noun = resource === "former-skus" ? "former SKUs of renamed products" : resource.replace("-", " ");
    const command = program.command(resource).description(`list or change the ${noun}`);
    forTenant(command.command("list", { isDefault: true }))
      .description(`list the ${noun}`)
      .action(async ({ json, ...params }) => {
        const rows: Record<string, unknown>[] = await listAll(`GET /tenants/:tenant/${resource}`, { params });
        printList(rows, RESOURCES[resource], "There are none.", json);
      });
    const path = `/tenants/:tenant/${resource}` as const;
    if (path !== "/tenants/:tenant/former-skus")
      addWrite(command.command("set"), `add or change ${noun}`, `PATCH ${path}`);
    if (path !== "/tenants/:tenant/stock" && path !== "/tenants/:tenant/bundles")
      addWrite(command.command("delete"), `delete ${noun}, each named by its key`, `POST ${path}/delete`);
    if (path === "/tenants/:tenant/products")
      addWrite(command.command("rename"), "change SKUs, as in sku=MUG newSku=MUG-01", `POST ${path}/rename`);
    if (resource === "stock") addAcceptZeros(command);
  }

  const rules = program.command("rules").description("show or change an account's stock and price rules");
  forAccount(rules.command("show")).description("show an account's rules").action(showRules);
  forAccount(rules.command("set"))
    .description(`change rules, as in stockBuffer:=2 or 'markupBands:=[{"fromMinor": 0, "percent": 15}]'`)
    .argument("<field...>", FIELDS_HELP)
    .action(async (fields, { json, ...params }) => {
      const { markupBands, ...body } = readFields(fields);
      await api("PATCH /tenants/:tenant/accounts/:account", { params, body });
      const bands = { items: markupBands as never[] };
      if (markupBands)
        await api("PUT /tenants/:tenant/accounts/:account/markup-bands", { params, body: bands });
      await showRules({ json, ...params });
    });
}

async function showRules({ json, ...params }: AccountOptions): Promise<void> {
  const all = {
    ...(await api("GET /tenants/:tenant/accounts/:account", { params })),
    markupBands: (await api("GET /tenants/:tenant/accounts/:account/markup-bands", { params })).items,
  };
  const rows = Object.entries(all).map(([field, value]) => ({ field, value }));
  print(json, all, () => printList(rows, ["field", "value"]));
}

function addAcceptZeros(stock: Command): void {
  forTenant(stock.command("accept-zeros [sku...]"))
    .description("accept that listed products with no stock figure are sold out")
    .option("--account <id>", "the products that are listed on this account")
    .action(async (skus, { tenant, json, account }) => {
      if (skus.length === 0 && account === undefined) throw new InputError("Name SKUs, or give --account.");
      const body = { account, skus: skus.length > 0 ? skus : undefined };
      const reply = await api("POST /tenants/:tenant/stock/accept-zeros", { params: { tenant }, body });
      const outcome =
        reply.products === 0
          ? "None of those is listed without a figure. Nothing changed."
          : `${reply.products} product(s) now count as sold out. Their live offers go to zero.`;
      print(json, reply, outcome);
    });
}

function addWrite(command: Command, description: string, name: BulkRoute): void {
  forTenant(command)
    .description(`${description}; give one item's fields, or a JSON array on standard input`)
    .argument("[field...]", FIELDS_HELP)
    .action(async (fields, { json, ...params }) => {
      if (fields.length === 0 && process.stdin.isTTY)
        throw new InputError("Give fields, or pipe in a JSON array.");
      const given =
        fields.length > 0
          ? readFields(fields)
          : parseJson("Standard input", new TextDecoder().decode(await buffer(process.stdin)));
      const verdicts = [];
      // The API validates the items.
      for (const items of chunk([given].flat() as never[], ITEMS_PER_REQUEST))
        verdicts.push(...(await api(name, { params, body: { items } })).verdicts);
      const refusals = verdicts.flatMap(({ status, detail = "" }, index) =>
        status === "done" ? [] : `Item ${index + 1}: ${detail}`,
      );
      print(json, verdicts, `${verdicts.length - refusals.length} of ${verdicts.length} done.`);
      for (const [index, { status, detail }] of verdicts.entries())
        if (status === "done" && detail) console.error(`Item ${index + 1}: ${detail}`);
      if (refusals.length > 0) throw new InputError(refusals.join("\n"));
    });
}

function readFields(fields: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(
    fields.map((text) => {
      const [, field, isJson, value = ""] = /^(\w+)(:?)=(.*)$/s.exec(text) ?? [];
      if (field === undefined) throw new InputError(`Write ${text} as FIELD=TEXT or FIELD:=JSON.`);
      return [field, isJson ? parseJson(field, value) : value];
    }),
  );
}

function parseJson(source: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${source} is not JSON: ${(error as Error).message}`, { cause: error });
  }
}
