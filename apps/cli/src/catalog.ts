import { buffer } from "node:stream/consumers";

import { InputError } from "@shelfsync/runtime";
import type { Command } from "commander";

import { api, forTenant, listAll, type Reply, type TenantOptions } from "./api";
import { printJson, printList } from "./output";

const ITEMS_PER_REQUEST = 1000;

/** The fields that each list shows as a table. */
const RESOURCES = {
  products: ["sku", "title", "listPriceMinor", "costMinor", "barcode"],
  stock: ["sku", "warehouse", "onHand", "reserved", "available"],
  warehouses: ["id", "countKeptBy", "keptOffSale"],
  bundles: ["bundleSku", "partSku", "quantity"],
  listings: ["account", "offerId", "sku", "paused", "stockMode", "priceMode"],
  "exchange-rates": ["fromCurrency", "toCurrency", "rate", "validFrom", "validUntil"],
  "content-overrides": ["sku", "account", "offerId", "title", "category"],
} as const;
type Resource = keyof typeof RESOURCES;

const FIELDS_HELP =
  "\nFields are those of /v1/openapi.json. Give them as FIELD=TEXT, or FIELD:=JSON for numbers, true and null.";

export function addCatalogCommands(program: Command): void {
  for (const resource of Object.keys(RESOURCES) as Resource[]) {
    const command = program.command(resource).description(`list or change ${resource.replace("-", " ")}`);
    forTenant(command.command("list", { isDefault: true }).description("list them")).action(
      async ({ tenant, json }: TenantOptions) => {
        const rows: Record<string, unknown>[] = await listAll(`GET /tenants/:tenant/${resource}`, {
          params: { tenant },
        });
        printList(rows, RESOURCES[resource], "There are none.", json);
      },
    );
    addWrite(
      command.command("set").description("add or change one, or a JSON array of them from standard input"),
      `PATCH /tenants/:tenant/${resource}`,
    );
    if (resource === "stock") addAcceptZeros(command);
    if (resource !== "stock" && resource !== "bundles")
      addWrite(
        command
          .command("delete")
          .description("delete one by its key, or a JSON array of them from standard input"),
        `POST /tenants/:tenant/${resource}/delete`,
      );
    if (resource === "products")
      addWrite(
        command
          .command("rename")
          .description(
            "give one another SKU, as in sku=MUG newSku=MUG-01, or a JSON array of them from standard input",
          ),
        "POST /tenants/:tenant/products/rename",
      );
  }

  const formerSkus = program.command("former-skus").description("list or free renamed products' former SKUs");
  forTenant(formerSkus.command("list", { isDefault: true }).description("list them")).action(
    async ({ tenant, json }: TenantOptions) => {
      const rows = await listAll("GET /tenants/:tenant/former-skus", { params: { tenant } });
      printList(rows, ["formerSku", "sku", "renamedAt"], "There are none.", json);
    },
  );
  addWrite(
    formerSkus.command("delete").description("free one for other goods, as in formerSku=MUG"),
    "POST /tenants/:tenant/former-skus/delete",
  );

  const rules = program.command("rules").description("show or change an account's stock and price rules");
  const forAccount = (name: string): Command =>
    forTenant(rules.command(name)).requiredOption("--account <id>", "the account");
  type Options = TenantOptions & { account: string };
  const show = async ({ tenant, account, json }: Options): Promise<void> => {
    const params = { tenant, account };
    const all = {
      ...(await api("GET /tenants/:tenant/accounts/:account", { params })),
      markupBands: (await api("GET /tenants/:tenant/accounts/:account/markup-bands", { params })).items,
    };
    if (json) printJson(all);
    else
      printList(
        Object.entries(all).map(([field, value]) => ({ field, value })),
        ["field", "value"],
        "",
      );
  };
  forAccount("show").description("show them").action(show);
  forAccount("set")
    .description('change some, as in stockBuffer:=2 or \'markupBands:=[{"fromMinor": 0, "percent": 15}]\'')
    .argument("<field...>")
    .addHelpText("after", FIELDS_HELP)
    .action(async (fields: string[], options: Options) => {
      const params = { tenant: options.tenant, account: options.account };
      const { markupBands, ...body } = readFields(fields);
      await api("PATCH /tenants/:tenant/accounts/:account", { params, body });
      if (markupBands)
        await api("PUT /tenants/:tenant/accounts/:account/markup-bands", {
          params,
          body: { items: markupBands as never[] },
        });
      await show(options);
    });
}

function addAcceptZeros(stock: Command): void {
  forTenant(
    stock
      .command("accept-zeros [sku...]")
      .description("accept that listed products with no figure are sold out"),
  )
    .option("--account <id>", "those listed on this account")
    .action(async (skus: string[], { tenant, json, account }: TenantOptions & { account?: string }) => {
      if (skus.length === 0 && account === undefined) throw new InputError("Name SKUs, or give --account.");
      const reply = await api("POST /tenants/:tenant/stock/accept-zeros", {
        params: { tenant },
        body: { account, skus: skus.length > 0 ? skus : undefined },
      });
      if (json) printJson(reply);
      else if (reply.products === 0)
        console.log("None of those is listed without a figure. Nothing changed.");
      else console.log(`${reply.products} product(s) now count as sold out. Their live offers go to zero.`);
    });
}

type BulkRoute =
  | `PATCH /tenants/:tenant/${Resource}`
  | `POST /tenants/:tenant/${Exclude<Resource, "stock" | "bundles"> | "former-skus"}/delete`
  | "POST /tenants/:tenant/products/rename";

function addWrite(command: Command, name: BulkRoute): void {
  forTenant(command)
    .argument("[field...]")
    .addHelpText("after", FIELDS_HELP)
    .action(async (fields: string[], { tenant, json }: TenantOptions) => {
      if (fields.length === 0 && process.stdin.isTTY)
        throw new InputError("Give fields, or pipe in a JSON array.");
      const items =
        fields.length > 0
          ? [readFields(fields)]
          : [parseJson("Standard input", new TextDecoder().decode(await buffer(process.stdin)))].flat();
      const verdicts: Reply<BulkRoute>["verdicts"] = [];
      // The API judges the items.
      for (let start = 0; start < items.length; start += ITEMS_PER_REQUEST) {
        const body = { items: items.slice(start, start + ITEMS_PER_REQUEST) as never[] };
        verdicts.push(...(await api(name, { params: { tenant }, body })).verdicts);
      }
      const refusals = verdicts.flatMap(({ status, detail = "" }, index) =>
        status === "done" ? [] : `Item ${index + 1}: ${detail}`,
      );
      if (json) printJson(verdicts);
      else console.log(`${verdicts.length - refusals.length} of ${verdicts.length} done.`);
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
