import {
  addDemoCatalog,
  hasBeenLive,
  readTenantCurrency,
  setDemoAccountLive,
  type Database,
} from "@shelfsync/catalog";
import { partition } from "es-toolkit";

import { api } from "../api";
import { pullOffers } from "../jobs";
import { seedRuleSet } from "./rule-set";
import type { Sandbox } from "./sandbox";
import { accountName, DEMO_SELLERS, ROUBLES_PER_EURO, simulationOf, type DemoSeller } from "./sellers";

/** Sets up what is missing, and leaves alone whatever an earlier run or a person has done. */
export async function seedSellers(database: Database, sandbox: Sandbox): Promise<void> {
  const addCatalog = async (seller: DemoSeller): Promise<void> => {
    if ((await readTenantCurrency(database, seller.id)) === undefined)
      await database.transaction((sql) => addDemoCatalog(sql, seller, ROUBLES_PER_EURO));
  };
  const addAccounts = (sellers: readonly DemoSeller[]): Promise<unknown> =>
    Promise.all(
      sellers.flatMap((seller) =>
        seller.marketplaces.map((marketplace) => seedAccount(database, sandbox, seller, marketplace)),
      ),
    );
  await Promise.all(DEMO_SELLERS.map(addCatalog));
  const [followers, others] = partition(DEMO_SELLERS, ({ followsRuleSet }) => followsRuleSet === true);
  await Promise.all([
    addAccounts(others),
    seedRuleSet(database, followers).then(() => addAccounts(followers)),
  ]);
}

async function seedAccount(
  database: Database,
  sandbox: Sandbox,
  seller: DemoSeller,
  marketplace: string,
): Promise<void> {
  const params = { tenant: seller.id, account: accountName(seller, marketplace) };
  // Going live is the last step, so an account that has been live is set up.
  if (await hasBeenLive(database, params)) return;
  const { currency, speed } = simulationOf(marketplace);
  const credentials = await sandbox.ensureAccount(marketplace, params.account, speed);
  const rate = currency === seller.currency ? 1 : ROUBLES_PER_EURO;
  const offers = seller.products.map(({ sku, price }) => ({ sku, priceMinor: (price * 100) / rate }));
  await sandbox.addOffers(params.account, offers);
  const { locations } = await api("PUT /tenants/:tenant/accounts/:account/credentials", {
    params,
    body: { marketplace, sandbox: true, sandboxSpeed: speed, credentials },
  });
  await api("PUT /tenants/:tenant/accounts/:account/warehouse-mappings", {
    params,
    body: { items: locations.slice(0, 1).map(({ id }) => ({ warehouse: "main", location: id })) },
  });
  await pullOffers(params);
  await setDemoAccountLive(database, params, { stockBuffer: seller.buffer, currency });
}
