// The price half of a plan.

import { readPriceState, readRateTo, type PriceTargetState } from "@shelfsync/catalog";
import type { Decimal } from "@shelfsync/domain";
import { priceTargets } from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";
import { uniq, zip } from "es-toolkit";

import type { Run, SellerProposal } from "../run";
import { byAccount } from "./moves";
import { pricedAccountWith, priceTargetWith } from "./overlay";
import { PriceMoves } from "./price-moves";
import { readCheckedPrices } from "./queries";
import type { AccountEffect } from "./schema";
import { isInScope, scopeOf, settingsOf, type Pass } from "./scope";
import { priceSendSeconds } from "./send-time";

export async function pricePass(run: Run, seller: SellerProposal): Promise<Pass<AccountEffect["prices"]>> {
  const { database } = run;
  const { tenantId, before, after } = seller;
  const scope = await scopeOf(database, seller, "prices");
  const tallyOf = byAccount((account) => new PriceMoves({ kind: "price", tenantId, account }));
  const otherRates = new Map<string, Decimal | null>();
  for (const account of scope.accounts) {
    const { currency } = settingsOf(after, account);
    if (currency !== settingsOf(before, account).currency)
      otherRates.set(account, await readRateTo(database, tenantId, currency ?? after.currency));
  }

  return {
    scope,
    async add(skus) {
      const state = await readPriceState(
        database,
        skus.map((sku) => ({ tenantId, sku })),
      );
      const asked = new Set(skus);
      // A shared target comes with each of its listings, and counts with the first that the plan reads.
      const own = state.targets.filter(
        ({ account, listings }) =>
          scope.accounts.has(account) &&
          asked.has(listings.find((each) => isInScope(scope, each))?.sku ?? ""),
      );
      const checkedPrices = await readCheckedPrices(database, tenantId, promotedSkus(own));
      const targetsOf = Map.groupBy(own, ({ account }) => account);
      for (const present of state.accounts) {
        const targets = targetsOf.get(present.account);
        if (!targets) continue;
        const settings = settingsOf(after, present.account);
        const account = pricedAccountWith(present, settings, otherRates.get(present.account) ?? null);
        const proposed = targets.map((target) => priceTargetWith(target, account, settings, checkedPrices));
        const changes = zip(
          priceTargets({ accounts: [present], targets }, MARKETPLACES),
          priceTargets({ accounts: [account], targets: proposed }, MARKETPLACES),
          proposed,
        ).map(([was, next, { listings }]) => ({ was, next, listings }));
        await tallyOf(present.account).count(database, account, changes);
      }
    },
    hasEffect: (account) => tallyOf(account).hasEffect(),
    async effect(account, targets) {
      const [tally, settings] = [tallyOf(account), settingsOf(after, account)];
      return {
        mode: settings.priceMode,
        targets,
        ...(await tally.totals(database, settings)),
        sendSeconds: await priceSendSeconds(run, tally.lane, tally.writes),
        currency: settings.currency ?? after.currency,
        ...tally.findings(),
      };
    },
  };
}

/** Those in a promotion with a price of its own. */
const promotedSkus = (targets: readonly PriceTargetState[]): string[] =>
  uniq(
    targets
      .flatMap(({ listings }) => listings)
      .filter(({ promotions }) => promotions.some(({ listPriceMinor }) => listPriceMinor !== null))
      .map(({ sku }) => sku),
  );
