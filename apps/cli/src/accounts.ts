import { json as readJson } from "node:stream/consumers";

import { InputError } from "@shelfsync/runtime";
import { InvalidArgumentError, Option, type Command } from "commander";
import { z } from "zod";

import { api, withJson } from "./api";
import { MARKETPLACE_NAMES } from "@shelfsync/registry";
import { forAccount, pullOffers, type AccountOptions } from "./onboarding";
import { printJson, printList, printTable } from "./output";

interface ConnectOptions extends AccountOptions {
  readonly marketplace: string;
  readonly sandbox?: boolean;
  readonly environment?: "test";
}

export function addAccountCommands(program: Command): void {
  withJson(program.command("marketplaces"))
    .description("list the marketplaces, and the credentials that each needs")
    .action(listMarketplaces);
  onMarketplace(program.command("connect"))
    .description(
      "connect a marketplace account, or replace its credentials; reads them as JSON from standard input",
    )
    .action(connect);
  onMarketplace(program.command("consent"))
    .description("make a link with which the seller connects an Amazon or Marktplaats account")
    .option("--field <name=value>", "such as Amazon's marketplaceId; repeatable", addPair)
    .action(makeConsentLink);
  forAccount(program.command("locations"))
    .description("list an account's locations, and the warehouses that feed them")
    .action(listLocations);
  forAccount(program.command("link"))
    .description("pull an account's offers, link them by SKU and then by barcode, and put the rest in triage")
    .option("--map <warehouse=location>", "feed a marketplace location from a warehouse; repeatable", addPair)
    .option(
      "--unmap <warehouse...>",
      "stop feeding from these; a live location left without any is set to zero",
    )
    .option(
      "--create-products",
      "make a product, with its price and stock, of each offer that resembles none",
    )
    .action(link);
}

function onMarketplace(command: Command): Command {
  return forAccount(command)
    .addOption(new Option("--marketplace <name>").choices(MARKETPLACE_NAMES).makeOptionMandatory())
    .option("--sandbox", "the account is in the sandbox, not on the real marketplace")
    .addOption(
      new Option("--environment <name>", "use the marketplace's own test environment").choices(["test"]),
    );
}

function addPair(text: string, pairs: ReadonlyMap<string, string> | undefined): Map<string, string> {
  const [, name, value] = /^(.+)=([^=]+)$/.exec(text) ?? [];
  if (name === undefined || value === undefined)
    throw new InvalidArgumentError("Write it with = between the two.");
  return new Map(pairs).set(name, value);
}

async function listMarketplaces({ json }: { json?: boolean }): Promise<void> {
  const { items } = await api("GET /marketplaces", {});
  if (json) printJson(items);
  else
    printTable(
      items,
      {
        MARKETPLACE: ({ id }) => id,
        CREDENTIALS: ({ fields }) =>
          fields.map(({ name, optional }) => (optional ? `[${name}]` : name)).join(" "),
        "CONSENT LINK": ({ consent }) => (consent?.real ? "yes" : consent?.sandbox ? "sandbox only" : "no"),
      },
      "",
    );
}

async function connect({
  tenant,
  account,
  marketplace,
  sandbox,
  environment,
  json,
}: ConnectOptions): Promise<void> {
  if (process.stdin.isTTY) console.error("Paste the credentials as JSON, then press Ctrl-D.");
  // The parser's own message would quote the secret.
  const credentials = z
    .record(z.string(), z.string())
    .safeParse(await readJson(process.stdin).catch(() => undefined)).data;
  if (!credentials)
    throw new InputError(
      'Give the credentials on standard input as JSON with string values, such as {"token": "..."}.',
    );
  const reply = await api("PUT /tenants/:tenant/accounts/:account/credentials", {
    params: { tenant, account },
    body: { marketplace, sandbox, credentials: { ...credentials, ...(environment && { environment }) } },
  });
  if (json) printJson(reply);
  else {
    console.log(`Connected ${account}. Its locations, for \`shelfsync link --map WAREHOUSE=LOCATION\`:`);
    printList(reply.locations, ["id", "name"], "It has none.");
  }
}

async function makeConsentLink({
  tenant,
  account,
  marketplace,
  sandbox,
  environment,
  field,
  json,
}: ConnectOptions & { field?: Map<string, string> }): Promise<void> {
  const reply = await api("POST /tenants/:tenant/accounts/:account/consent", {
    params: { tenant, account },
    body: {
      marketplace,
      sandbox,
      fields: { ...Object.fromEntries(field ?? []), ...(environment && { environment }) },
    },
  });
  if (json) printJson(reply);
  else console.log(`Give the seller this link. It works once, until ${reply.expiresAt}.\n${reply.url}`);
}

async function listLocations({ tenant, account, json }: AccountOptions): Promise<void> {
  const params = { tenant, account };
  const locations = await api("GET /tenants/:tenant/accounts/:account/locations", { params });
  const mappings = await api("GET /tenants/:tenant/accounts/:account/warehouse-mappings", { params });
  const rows = locations.items.map((location) => ({
    ...location,
    warehouses: mappings.items.filter((each) => each.location === location.id).map((each) => each.warehouse),
  }));
  printList(rows, ["id", "name", "warehouses"], "The account has no location.", json);
}

async function link({
  tenant,
  account,
  json,
  map = new Map(),
  unmap = [],
  createProducts,
}: AccountOptions & {
  map?: Map<string, string>;
  unmap?: string[];
  createProducts?: boolean;
}): Promise<void> {
  const params = { tenant, account };
  if (map.size + unmap.length > 0) {
    const { items } = await api("GET /tenants/:tenant/accounts/:account/warehouse-mappings", { params });
    const mappings = new Map(items.map((item) => [item.warehouse, item]));
    for (const warehouse of unmap)
      if (!mappings.delete(warehouse)) throw new InputError(`The warehouse ${warehouse} is not mapped.`);
    for (const [warehouse, location] of map)
      mappings.set(warehouse, { warehouse, location, priority: mappings.get(warehouse)?.priority ?? 0 });
    await api("PUT /tenants/:tenant/accounts/:account/warehouse-mappings", {
      params,
      body: { items: [...mappings.values()] },
    });
  }
  const pull = await pullOffers(params, createProducts);
  if (json) printJson(pull);
  else {
    console.log(`${pull.linked} of ${pull.offers} offers are linked.`);
    if (pull.waiting > 0)
      console.log(`\`shelfsync triage list\` shows the ${pull.waiting} in need of a decision.`);
  }
}
