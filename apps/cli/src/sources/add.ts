import { text } from "node:stream/consumers";

import type { Command } from "@commander-js/extra-typings";
import type { Body } from "@shelfsync/client";
import { InputError } from "@shelfsync/runtime";

import { api, apiSettings } from "../api";
import { choice, forTenant, refuse, wholeNumber } from "../options";
import { print } from "../output";

export type Settings = Body<"PUT /tenants/:tenant/sources/:source">;

const SKU_FIELDS = ["article", "code", "externalCode"] as const;
const SECRETS: Readonly<Record<string, { field: string; name: string }>> = {
  feed: { field: "url", name: "the feed's URL" },
  moysklad: { field: "token", name: "MoySklad's access token" },
};
const seconds = wholeNumber(0, 366 * 86_400);

function addWarehouse(pair: string, earlier: Record<string, string> | undefined): Record<string, string> {
  const [, ours, theirs] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
  return ours && theirs ? { ...earlier, [theirs]: ours } : refuse("Write ID=NAME, such as main=Основной.");
}

export function addAddCommand(sources: Command): void {
  forTenant(sources.command("add <source>"))
    .description(
      "add a source, or replace all its settings; a feed's URL or MoySklad's token is read from standard input, and kept if that is empty",
    )
    .addOption(
      choice("--kind <kind>", "commerceml is 1C", [
        "feed",
        "commerceml",
        "moysklad",
        "rates",
      ]).makeOptionMandatory(),
    )
    .option("--every-seconds <seconds>", "how often to read it; not for 1C", seconds)
    .option(
      "--quiet-after-seconds <seconds>",
      "with nothing new for this long, it shows in the inbox",
      seconds,
    )
    .option("--profile <id>", "feed: the import profile to read it with")
    .addOption(
      choice("--bank <bank>", "rates: the European Central Bank, or the Bank of Russia", ["ecb", "cbr"]),
    )
    .option("--price-type <name>", "1C and MoySklad: the price to take, if there are several")
    .option(
      "--warehouse <id=name>",
      "1C and MoySklad: a warehouse in Shelfsync, and one there that counts towards it; repeatable",
      addWarehouse,
    )
    .addOption(
      choice(
        "--figures <kind>",
        "1C and MoySklad: it keeps the count; gross includes ordered units until they ship, and net does not",
        ["gross", "net"],
      ),
    )
    .option(
      "--assume-booked-after-seconds <seconds>",
      "with --figures: for bookings that it does not acknowledge",
      seconds,
    )
    .option("--total-in <id>", "1C: put each offer's total in this one warehouse")
    .option("--time-zone <zone>", "1C: that of its clock (default: Europe/Moscow)")
    .addOption(
      choice("--sku-field <field>", "MoySklad: what holds the SKU, by default the article", SKU_FIELDS),
    )
    .addOption(
      choice("--variant-sku-field <field>", "MoySklad: the same for variants, if it differs", SKU_FIELDS),
    )
    .option("--sandbox", "read the sandbox's simulator instead; not for 1C")
    .action(async (source, { tenant, json, warehouse: warehouses, ...settings }) => {
      const { items } = await api("GET /tenants/:tenant/sources", { params: { tenant } });
      const former = items.find(({ id }) => id === source);
      const paused = former?.health === "paused";
      const secret = await readSecret(settings.kind, former !== undefined);
      const status = await api("PUT /tenants/:tenant/sources/:source", {
        params: { tenant, source },
        // The API refuses a setting that the kind does not have.
        body: { ...settings, warehouses, paused, ...secret } as Settings,
      });
      const next =
        settings.kind === "commerceml"
          ? [
              `In 1C's exchange with a site, enter ${(await apiSettings()).url.replace(/\/$/, "")}/v1/tenants/${tenant}/commerceml and any user name.`,
              `The password is an API key, made by: shelfsync key add ${tenant}-1c --scope tenant --tenant ${tenant}`,
            ]
          : [`\`shelfsync source show ${source} --tenant ${tenant}\` says how it is doing.`];
      print(json, status, [
        `${former ? "Changed" : "Added"} ${source}${paused ? ", which stays paused" : ""}.`,
        ...next,
      ]);
    });
}

async function readSecret(kind: string, isStored: boolean): Promise<Record<string, string>> {
  const secret = SECRETS[kind];
  if (!secret) return {};
  if (process.stdin.isTTY) console.error(`Paste ${secret.name}, then press Enter and Ctrl-D.`);
  const value = (await text(process.stdin)).trim();
  if (value) return { [secret.field]: value };
  if (isStored) return {};
  throw new InputError(`Give ${secret.name} on standard input.`);
}
