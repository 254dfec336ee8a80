import type { Sql } from "@shelfsync/catalog";
import { observeGauges, type Sample } from "@shelfsync/runtime";

/** Gauges for accounts and targets that need a person. Every replica reports the same figures. */
export function observeFleet(sql: Sql): void {
  const samples = (query: string): Promise<Sample[]> => sql.rows<Sample>(query);
  observeGauges(
    {
      shelfsync_unknown_offers: "Offers on a marketplace that have no listing.",
      shelfsync_contested_targets: "Live targets that something else keeps writing to.",
      shelfsync_broken_accounts: "Connected accounts that need a person, as with a revoked key.",
      shelfsync_controlled_accounts: "Accounts under the kill switch, zeros only or off sale.",
    },
    async () => ({
      shelfsync_unknown_offers: await samples("SELECT count(*) AS value FROM delivery.unknown_offers"),
      shelfsync_contested_targets: await samples(
        "SELECT count(*) AS value FROM delivery.ledger WHERE contested AND mode = 'live' AND NOT retired",
      ),
      shelfsync_broken_accounts: await samples(
        `SELECT count(a.id) AS value, json_build_object('marketplace', m.id) AS labels
         FROM catalog.marketplaces m LEFT JOIN catalog.accounts a ON a.marketplace = m.id AND (a.tenant_id, a.id) IN (
           SELECT tenant_id, account FROM delivery.account_faults JOIN catalog.account_credentials USING (tenant_id, account)
           WHERE kind = 'account')
         GROUP BY m.id`,
      ),
      shelfsync_controlled_accounts: await samples(
        `SELECT count(DISTINCT c.tenant_id || '/' || c.account) AS value, json_build_object('action', action) AS labels
         FROM unnest(ARRAY['stop', 'zeros-only', 'off-sale']) action LEFT JOIN catalog.account_controls c USING (action)
         GROUP BY action`,
      ),
    }),
  );
}
