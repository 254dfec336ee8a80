import { Option, type Command } from "@commander-js/extra-typings";
import type { Body, Item } from "@shelfsync/client";
import { InputError } from "@shelfsync/runtime";
import { chunk } from "es-toolkit";

import { api, listAll } from "./api";
import { awaitPull } from "./jobs";
import { addNewOfferCommands } from "./new-offers";
import { forAccount, matching, type AccountOptions } from "./options";
import { print, printList } from "./output";

const TRIAGE = "/tenants/:tenant/accounts/:account/triage";

type Decision = Body<`POST ${typeof TRIAGE}`>["items"][number];
type Reason = Item<`GET ${typeof TRIAGE}`>["reason"];
type Selection = AccountOptions & { offer?: string[]; reason?: string };

export function addTriageCommands(program: Command): void {
  const triage = program
    .command("triage")
    .description("decide on the offers that could not be linked, and on new ones");
  forAccount(triage.command("list"))
    .description("list the offers in triage, each with its reason and the products that it may sell")
    .option("--ignored", "list the ignored offers instead")
    .action(async ({ ignored, json, ...params }) => {
      printList(
        await listAll(`GET ${TRIAGE}`, { params, query: { state: ignored ? "ignored" : "waiting" } }),
        [
          { offer: (offer) => offer.offerId },
          "sellerSku",
          { title: (offer) => offer.title.slice(0, 50).toWellFormed() },
          "reason",
          { candidates: (offer) => offer.candidates.map(({ sku }) => sku).join(", ") },
        ],
        "There is none.",
        json,
      );
    });
  forAccount(triage.command("link"))
    .description("link an offer to a product")
    .requiredOption("--offer <id>", "the offer's id")
    .requiredOption("--sku <sku>", "the product that it sells")
    .option("--quantity <units>", "the units that one sale takes, such as 6 for a six-pack", (text) =>
      Number(matching(/^[1-9]\d*$/, "Give a whole number above 0.")(text)),
    )
    .action(({ offer, sku, quantity, ...options }) =>
      decide(options, [{ action: "link", offerId: offer, sku, quantity }]),
    );
  forSelection(triage.command("create"))
    .description("make products of offers, with the marketplace's price and stock")
    .option("--sku <sku>", "for one offer, a SKU other than the marketplace's")
    .action(async ({ sku, ...options }) => {
      const offerIds = await select(options);
      if (sku !== undefined && offerIds.length > 1) throw new InputError("--sku is for one offer.");
      await decide(
        options,
        offerIds.map((offerId) => ({ action: "create", offerId, sku })),
      );
    });
  forSelection(triage.command("ignore"))
    .description("leave offers alone, and stop reporting them")
    .action(async (options) => {
      const decisions = (await select(options)).map((offerId) => ({ action: "ignore" as const, offerId }));
      await decide(options, decisions);
    });
  addNewOfferCommands(triage);
}

const forSelection = (command: Command): Command<[], Selection> =>
  forAccount(command)
    .option("--offer <id...>", "these offers")
    .addOption(
      new Option("--reason <reason>", "all offers that wait for this reason, such as unmatched").conflicts(
        "offer",
      ),
    );

async function select({ tenant, account, offer, reason }: Selection): Promise<string[]> {
  if (offer) return offer;
  if (!reason) throw new InputError("Give --offer or --reason.");
  const query = { reason: reason as Reason };
  const offers = await listAll(`GET ${TRIAGE}`, { params: { tenant, account }, query });
  return offers.map(({ offerId }) => offerId);
}

async function decide({ tenant, account, json }: AccountOptions, decisions: Decision[]): Promise<void> {
  const params = { tenant, account };
  const verdicts = [];
  for (const items of chunk(decisions, 1000)) {
    const reply = await api(`POST ${TRIAGE}`, { params, body: { items } });
    verdicts.push(
      ...reply.verdicts.map((verdict, index) => ({ offerId: items[index]?.offerId, ...verdict })),
    );
  }
  const rejected = verdicts.filter(({ status }) => status === "rejected");
  const isCreating = decisions[0]?.action === "create" && rejected.length < verdicts.length;
  const pull = isCreating ? await awaitPull(params) : undefined;
  if (rejected.length > 0) process.exitCode = 2;
  print(json, verdicts, () => {
    printList(rejected, ["offerId", "detail"], `Decided on ${verdicts.length}.`);
    if (pull)
      console.log(`${pull.linked} of ${pull.offers} offers are linked, and ${pull.waiting} are in triage.`);
  });
}
