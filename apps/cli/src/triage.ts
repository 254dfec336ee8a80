import { InputError } from "@shelfsync/runtime";
import { type Command, InvalidArgumentError, Option } from "commander";
import { chunk } from "es-toolkit";

import { api, listAll, type Reply } from "./api";
import { type AccountOptions, awaitPull, forAccount } from "./onboarding";
import { printJson, printList, printTable } from "./output";

type Offer = Reply<"GET /tenants/:tenant/accounts/:account/triage">["items"][number];
type Decision =
  | { offerId: string; action: "link"; sku: string; quantity?: number }
  | { offerId: string; action: "create" | "ignore"; sku?: string };

interface Selection extends AccountOptions {
  readonly offer?: string[];
  readonly reason?: Offer["reason"];
}

export function addTriageCommands(program: Command): void {
  const triage = program.command("triage").description("decide on the offers that `link` could not link");
  forAccount(triage.command("list"))
    .description("list them, with the reason and the products that each may be")
    .option("--ignored", "list the ignored ones instead")
    .action(list);
  forAccount(triage.command("link"))
    .description("link an offer to a product")
    .requiredOption("--offer <id>", "the offer")
    .requiredOption("--sku <sku>", "the product")
    .option("--quantity <units>", "the units of it that one sale takes, as 6 for a six-pack", readQuantity)
    .action(
      ({
        offer,
        sku,
        quantity,
        ...options
      }: AccountOptions & { offer: string; sku: string; quantity?: number }) =>
        decide(options, [{ action: "link", offerId: offer, sku, quantity }]),
    );
  forSelection(triage.command("create"))
    .description("make products of offers, with the marketplace's price and stock")
    .option("--sku <sku>", "for one offer, a SKU other than the marketplace's")
    .action(async (options: Selection & { sku?: string }) => {
      const offerIds = await select(options);
      if (options.sku !== undefined && offerIds.length > 1) throw new InputError("--sku is for one offer.");
      await decide(
        options,
        offerIds.map((offerId) => ({ action: "create", offerId, sku: options.sku })),
      );
    });
  forSelection(triage.command("ignore"))
    .description("leave offers alone, and stop reporting them")
    .action(async (options: Selection) =>
      decide(
        options,
        (await select(options)).map((offerId) => ({ action: "ignore", offerId })),
      ),
    );
}

function readQuantity(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

function forSelection(command: Command): Command {
  return forAccount(command)
    .option("--offer <id...>", "these offers")
    .addOption(
      new Option("--reason <reason>", "all that wait for this reason, such as unmatched").conflicts("offer"),
    );
}

async function select({ tenant, account, offer, reason }: Selection): Promise<string[]> {
  if (offer) return offer;
  if (!reason) throw new InputError("Give --offer or --reason.");
  const offers = await listAll("GET /tenants/:tenant/accounts/:account/triage", {
    params: { tenant, account },
    query: { reason },
  });
  return offers.map(({ offerId }) => offerId);
}

async function list({
  tenant,
  account,
  ignored,
  json,
}: AccountOptions & { ignored?: boolean }): Promise<void> {
  const offers = await listAll("GET /tenants/:tenant/accounts/:account/triage", {
    params: { tenant, account },
    query: { state: ignored ? "ignored" : "waiting" },
  });
  if (json) printJson(offers);
  else
    printTable(
      offers,
      {
        OFFER: (offer) => offer.offerId,
        "SELLER-SKU": (offer) => offer.sellerSku,
        TITLE: (offer) => offer.title.slice(0, 50).toWellFormed(),
        REASON: (offer) => offer.reason,
        CANDIDATES: (offer) => offer.candidates.map(({ sku }) => sku).join(", "),
      },
      "There is none.",
    );
}

async function decide(
  { tenant, account, json }: AccountOptions,
  decisions: readonly Decision[],
): Promise<void> {
  const params = { tenant, account };
  const verdicts = [];
  for (const items of chunk(decisions, 1000)) {
    const reply = await api("POST /tenants/:tenant/accounts/:account/triage", { params, body: { items } });
    verdicts.push(
      ...reply.verdicts.map((verdict, index) => ({ offerId: items[index]?.offerId, ...verdict })),
    );
  }
  const rejected = verdicts.filter(({ status }) => status === "rejected");
  const isCreating = decisions[0]?.action === "create" && rejected.length < verdicts.length;
  const pull = isCreating ? await awaitPull(params) : undefined;
  if (rejected.length > 0) process.exitCode = 2;
  if (json) printJson(verdicts);
  else {
    printList(rejected, ["offerId", "detail"], `Decided on ${verdicts.length}.`);
    if (pull)
      console.log(`${pull.linked} of ${pull.offers} offers are linked, and ${pull.waiting} are in triage.`);
  }
}
