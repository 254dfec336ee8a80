import { hasBeenLive, type Sql } from "@shelfsync/catalog";

import { api } from "../api";
import { accountName, RULE_SET, type DemoSeller } from "./sellers";

/** Comes before the sellers' accounts, which then get its rules. Sellers that were set up before are left alone. */
export async function seedRuleSet(sql: Sql, sellers: readonly DemoSeller[]): Promise<void> {
  for (const seller of sellers)
    for (const marketplace of seller.marketplaces)
      if (await hasBeenLive(sql, { tenant: seller.id, account: accountName(seller, marketplace) })) return;
  const file = JSON.stringify({
    ruleSets: { [RULE_SET.name]: RULE_SET.rules },
    sellers: Object.fromEntries(sellers.map(({ id }) => [id, { ruleSet: RULE_SET.name }])),
  });
  const { plan } = await api("POST /config/plan", { body: { file } });
  await api("POST /config/apply", { body: { file, plan } });
}
