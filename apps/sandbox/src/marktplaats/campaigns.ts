// A Marktplaats seller has one campaign, which holds every ad that names no other.
import type { MarktplaatsAccount } from "./settings";
import { type Id, limitOf, newId, ok, type Operation } from "./wire";

export const campaignIdOf = (account: MarktplaatsAccount): Id => newId(account, Number(account.row.sellerId));

/** A campaign that does not run hides its ads, and leaves their status as it is. */
export const campaignRuns = (account: MarktplaatsAccount, id = campaignIdOf(account)): boolean =>
  id !== campaignIdOf(account) || account.behaviour.campaignStatus === "ACTIVE";

export const campaignsOperation = (account: MarktplaatsAccount): Operation => ({
  method: "GET",
  path: /^\/campaigns$/,
  media: "campaign.list-v5",
  run(call) {
    limitOf(call, 100);
    const budget = { limitMicros: "UNLIMITED", spentMicros: "0" };
    const campaign = {
      id: campaignIdOf(account),
      title: "Campagne",
      status: account.behaviour.campaignStatus,
      budgets: { daily: budget, total: budget },
      isDefault: true,
    };
    return ok({ campaigns: [campaign], total: 1 });
  },
});
