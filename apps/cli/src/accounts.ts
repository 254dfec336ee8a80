import { json as readJson } from "node:stream/consumers";

import type { Command } from "@commander-js/extra-typings";
import { MARKETPLACE_NAMES } from "@shelfsync/registry";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { api } from "./api";
import { pullOffers, type AccountParams } from "./jobs";
import { choice, forAccount, refuse, withJson, type AccountOptions } from "./options";
import { print, printList } from "./output";

type ConnectOptions = AccountOptions & { marketplace: string; sandbox?: true; environment?: "test" };

export function addAccountCommands(program: Command): void {
  withJson(program.command("marketplaces"))
    .description("list the marketplaces, and the credentials that each needs")
    .action(async ({ json }) => {
      const { items } = await api("GET /marketplaces", {});
      printList(
        items,
        [
          {
            marketplace: ({ id }) => id,
            credentials: ({ fields }) =>
              fields.map(({ name, optional }) => (optional ? `[${name}]` : name)).join(" "),
            "consent link": ({ consent }) =>
              consent?.real ? "yes" : consent?.sandbox ? "sandbox only" : "no",
          },
        ],
        "",
        json,
      );
    });
  onMarketplace(program.command("connect"))
    .description("connect an account, or replace its credentials, which are read as JSON from standard input")
    .action(async ({ tenant, account, marketplace, sandbox, environment, json }) => {
      const credentials = { ...(await readCredentials()), ...(environment && { environment }) };
      const reply = await api("PUT /tenants/:tenant/accounts/:account/credentials", {
        params: { tenant, account },
        body: { marketplace, sandbox, credentials },
      });
      print(json, reply, () => {
        console.log(`Connected ${account}. Its locations, for \`shelfsync link --map WAREHOUSE=LOCATION\`:`);
        printList(reply.locations, ["id", "name"], "It has none.");
      });
    });
  onMarketplace(program.command("consent"))
    .description("make a link with which the seller connects an account, where the marketplace offers that")
    .option("--field <name=value>", "a credential field that the link needs; repeatable", addPair)
    .action(async ({ tenant, account, marketplace, sandbox, environment, field = [], json }) => {
      const fields = { ...Object.fromEntries(field), ...(environment && { environment }) };
      const link = await api("POST /tenants/:tenant/accounts/:account/consent", {
        params: { tenant, account },
        body: { marketplace, sandbox, fields },
      });
      print(json, link, [`Give the seller this link. It works once, until ${link.expiresAt}.`, link.url]);
    });
  forAccount(program.command("locations"))
    .description("list an account's locations, and the warehouses that feed them")
    .action(async ({ json, ...params }) => {
      const locations = await api("GET /tenants/:tenant/accounts/:account/locations", { params });
      const { items } = await api("GET /tenants/:tenant/accounts/:account/warehouse-mappings", { params });
      const rows = locations.items.map((location) => ({
        ...location,
        warehouses: items.filter((each) => each.location === location.id).map((each) => each.warehouse),
      }));
      printList(rows, ["id", "name", "warehouses"], "The account has no location.", json);
    });
  forAccount(program.command("link"))
    .description("pull an account's offers, link them by SKU and then by barcode, and put the rest in triage")
    .option("--map <warehouse=location>", "feed a marketplace location from a warehouse; repeatable", addPair)
    .option("--unmap <warehouse...>", "stop feeding from these; a live location left unfed is set to zero")
    .option(
      "--create-products",
      "make a product, with its price and stock, of each offer that resembles none",
    )
    .action(async ({ json, map = [], unmap = [], createProducts, ...params }) => {
      if (map.length + unmap.length > 0) await changeMappings(params, map, unmap);
      const pull = await pullOffers(params, createProducts);
      print(json, pull, () => {
        console.log(`${pull.linked} of ${pull.offers} offers are linked.`);
        if (pull.waiting > 0)
          console.log(`\`shelfsync triage list\` shows the ${pull.waiting} in need of a decision.`);
      });
    });
}

const onMarketplace = (command: Command): Command<[], ConnectOptions> =>
  forAccount(command)
    .addOption(choice("--marketplace <name>", "the marketplace", MARKETPLACE_NAMES).makeOptionMandatory())
    .option("--sandbox", "the account is in the sandbox, not on the real marketplace")
    .addOption(choice("--environment <name>", "use the marketplace's own test environment", ["test"]));

type Pairs = [name: string, value: string][];

function addPair(text: string, earlier: Pairs | undefined): Pairs {
  const [, name, value] = /^(.+)=([^=]+)$/.exec(text) ?? [];
  if (name === undefined || value === undefined) refuse("Write it with = between the two.");
  return [...(earlier ?? []), [name, value]];
}

async function readCredentials(): Promise<Record<string, string>> {
  if (process.stdin.isTTY) console.error("Paste the credentials as JSON, then press Ctrl-D.");
  // The parser's own message would quote the secret.
  const given = await readJson(process.stdin).catch(() => undefined);
  const { data } = z.record(z.string(), z.string()).safeParse(given);
  if (data) return data;
  throw new InputError(
    'Give the credentials on standard input as JSON with string values, such as {"token": "..."}.',
  );
}

async function changeMappings(params: AccountParams, map: Pairs, unmap: readonly string[]): Promise<void> {
  const { items } = await api("GET /tenants/:tenant/accounts/:account/warehouse-mappings", { params });
  const mappings = new Map(items.map((item) => [item.warehouse, item]));
  for (const warehouse of unmap)
    if (!mappings.delete(warehouse)) throw new InputError(`The warehouse ${warehouse} is not mapped.`);
  for (const [warehouse, location] of map)
    mappings.set(warehouse, { warehouse, location, priority: mappings.get(warehouse)?.priority ?? 0 });
  const body = { items: [...mappings.values()] };
  await api("PUT /tenants/:tenant/accounts/:account/warehouse-mappings", { params, body });
}
