import type { Command } from "@commander-js/extra-typings";
import { chunk } from "es-toolkit";

import { api, listAll } from "./api";
import { forAccount, type AccountOptions } from "./options";
import { print, printList } from "./output";

const NEW_OFFERS = "/tenants/:tenant/accounts/:account/new-offers";

export function addNewOfferCommands(triage: Command): void {
  forAccount(triage.command("new"))
    .description("list the new offers that were linked automatically, and wait to be accepted")
    .action(async ({ json, ...params }) => {
      printList(
        await listAll(`GET ${NEW_OFFERS}`, { params, query: {} }),
        [
          { offer: (offer) => offer.offerId },
          "sku",
          { title: (offer) => offer.title.slice(0, 50).toWellFormed() },
        ],
        "There is none.",
        json,
      );
    });
  forAccount(triage.command("accept"))
    .description("accept new offers' links, so that they get raises, prices and content")
    .requiredOption("--offer <id...>", "these offers")
    .action((options) => decide("accept", options));
  forAccount(triage.command("reject"))
    .description("unlink new offers, and put them in triage")
    .requiredOption("--offer <id...>", "these offers")
    .action((options) => decide("reject", options));
}

async function decide(
  action: "accept" | "reject",
  { tenant, account, json, offer }: AccountOptions & { offer: string[] },
): Promise<void> {
  const verdicts = [];
  for (const offerIds of chunk(offer, 1000)) {
    const items = offerIds.map((offerId) => ({ offerId, action }));
    const reply = await api(`POST ${NEW_OFFERS}`, { params: { tenant, account }, body: { items } });
    verdicts.push(...reply.verdicts.map((verdict, index) => ({ offerId: offerIds[index], ...verdict })));
  }
  const refused = verdicts.filter(({ status }) => status === "rejected");
  if (refused.length > 0) process.exitCode = 2;
  print(json, verdicts, () => printList(refused, ["offerId", "detail"], `Decided on ${verdicts.length}.`));
}
