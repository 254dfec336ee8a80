// The effect of a proposal on today's catalog. Each chunk of products is read as the bridge reads it, and goes through
// the bridge's functions twice: as it is, and with the proposed settings laid over it. Only counters are kept.

import type { Run, SellerProposal } from "../run";
import { pricePass } from "./prices";
import { countProducts, countTargets, readSkuPage } from "./queries";
import type { AccountEffect } from "./schema";
import { stockPass } from "./stock";

/** Little enough that working out one chunk does not hold up the API's other requests. */
const LISTINGS_PER_CHUNK = 1000;

export async function planEffects(
  run: Run,
  sellers: readonly SellerProposal[],
  listingsPerChunk = LISTINGS_PER_CHUNK,
): Promise<AccountEffect[]> {
  const { database, signal } = run;
  const plans = [];
  let [done, total] = [0, 0];
  for (const seller of sellers) {
    signal.throwIfAborted();
    const [stock, prices] = [await stockPass(run, seller), await pricePass(run, seller)];
    const passes = [stock, prices].filter(({ scope }) => scope.accounts.size > 0);
    for (const { scope } of passes) total += await countProducts(database, scope);
    plans.push({ seller, stock, prices, passes });
  }

  const effects: AccountEffect[] = [];
  for (const { seller, stock, prices, passes } of plans) {
    const accounts = Object.entries(seller.after.accounts);
    const chunkSize = Math.ceil(listingsPerChunk / accounts.length);
    for (const pass of passes)
      for (let after: string | undefined = ""; after !== undefined;) {
        const skus: string[] = await readSkuPage(database, pass.scope, after, chunkSize);
        if (skus.length > 0) await pass.add(skus);
        done += skus.length;
        // Products can be added meanwhile.
        run.onProgress(done, Math.max(done, total));
        signal.throwIfAborted();
        after = skus[chunkSize - 1];
      }

    for (const [account, { marketplace }] of accounts) {
      if (!stock.hasEffect(account) && !prices.hasEffect(account)) continue;
      const counts = await countTargets(database, { tenantId: seller.tenantId, account });
      effects.push({
        tenant: seller.tenantId,
        account,
        marketplace,
        stock: await stock.effect(account, counts.stockListings),
        prices: await prices.effect(account, counts.priceTargets),
      });
    }
  }
  return effects;
}
