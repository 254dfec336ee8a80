import { Option, type Command } from "@commander-js/extra-typings";
import { currencyOf, readPriceMinor } from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";

import { api, listAll } from "../api";
import { forTenant, matching } from "../options";
import { print, printList } from "../output";

const AMBIGUOUS = "is ambiguous. Write it with no thousands separator and at most two decimals.";

export function addPromotionCommands(program: Command): void {
  const promotion = program.command("promotion").description("list, schedule or cancel promotions");
  forTenant(promotion.command("add <id>"))
    .description("check a promotion's start and end, and schedule it on all of the seller's accounts")
    .addOption(new Option("--sku <sku...>", "the products in the promotion").conflicts("all"))
    .option("--all", "put every listed product in the promotion")
    .requiredOption("--start <time>", "when it starts, in the seller's time zone, such as 2027-01-31T00:00")
    .requiredOption("--end <time>", "when the regular price is back, in the seller's time zone")
    .addOption(
      new Option("--percent-off <percent>", "the percentage to take off each account's price")
        .argParser(matching(/^\d\d?(\.\d{1,3})?$/, "Write it as 15 or 12.5."))
        .conflicts("price"),
    )
    .option("--price <amount>", "a list price to use instead, in the seller's currency")
    .option("--allow-large-steps", "accept a cut beyond an account's largest price step")
    .option(
      "--max-delay-minutes <minutes>",
      "how late the last price may be sent",
      matching(/^\d{1,5}$/, "Write it as 30."),
      "30",
    )
    .action(async (id, { tenant, json, sku, all, percentOff, price, maxDelayMinutes, ...rest }) => {
      if (!sku && !all) throw new InputError("Name the products with --sku, or give --all.");
      if ((percentOff ?? price) === undefined) throw new InputError("Give --percent-off or --price.");
      const offer =
        price === undefined
          ? { percentOff: Number(percentOff) }
          : { listPriceMinor: await readPrice(tenant, price) };
      const reply = await api("POST /tenants/:tenant/promotions", {
        params: { tenant },
        body: { ...rest, ...offer, id, skus: sku ?? "all", maxDelayMinutes: Number(maxDelayMinutes) },
      });
      const delivery = reply.delivery.length > 0 ? reply.delivery : ["No account manages these prices yet."];
      print(json, reply, [
        `Scheduled ${id} from ${reply.startsAt} to ${reply.endsAt}.`,
        ...delivery.map((line) => `  ${line}`),
      ]);
    });
  forTenant(promotion.command("list"))
    .description("list promotions, the latest start first")
    .action(async ({ json, ...params }) => {
      printList(
        await listAll("GET /tenants/:tenant/promotions", { params }),
        ["id", "products", "startsAt", "endsAt", "percentOff", "listPriceMinor"],
        "There is no promotion.",
        json,
      );
    });
  forTenant(promotion.command("cancel <id>"))
    .description("end a promotion now, or cancel one that has not started")
    .action(async (id, { tenant, json }) => {
      const reply = await api("DELETE /tenants/:tenant/promotions/:id", { params: { tenant, id } });
      print(json, reply, `Cancelled ${id}.`);
    });
}

/** An amount as a person typed it, in minor units of the seller's currency. */
async function readPrice(tenant: string, text: string): Promise<number> {
  const { currency } = await api("GET /tenants/:tenant", { params: { tenant } });
  const reading = readPriceMinor(text, currencyOf(currency));
  if ("refusal" in reading)
    throw new InputError(`--price ${text} ${reading.refusal.replace(/^is ambiguous:.*/, AMBIGUOUS)}`);
  return reading.value;
}
