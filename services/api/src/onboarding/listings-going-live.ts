// A listing that goes live ahead of its account passes the same checks as the account would.

import type { Fields, Sql, Verdict } from "@shelfsync/catalog";
import { Refusal } from "@shelfsync/runtime";

import { KINDS, type Kind } from "./checks";
import { runChecks } from "./go-live";

export async function refuseUnreadyListings(
  sql: Sql,
  tenant: string,
  items: readonly Fields[],
): Promise<Map<Fields, Verdict>> {
  const asked = items.flatMap((item) =>
    KINDS.filter((kind) => item[`${kind}Mode`] === "live").map((kind) => ({
      item,
      kind,
      account: String(item.account),
      offerId: String(item.offerId),
    })),
  );
  const refusals = new Map<Fields, Verdict>();
  if (asked.length === 0) return refusals;
  for (const { account, kind, offerIds } of await selectNotYetLive(sql, tenant, asked)) {
    const objections = await runChecks(sql, { tenant, account }, [kind], offerIds).then(
      (checks) => checks.filter(({ passed }) => !passed).map(({ detail }) => detail),
      (error: unknown) => {
        if (error instanceof Refusal) return [error.message];
        throw error;
      },
    );
    if (objections.length === 0) continue;
    for (const each of asked)
      if (each.account === account && each.kind === kind && offerIds.includes(each.offerId))
        refusals.set(each.item, { status: "rejected", code: "not-ready", detail: objections.join(" ") });
  }
  return refusals;
}

/** Those that are not live now, on accounts that are not either. */
function selectNotYetLive(
  sql: Sql,
  tenantId: string,
  asked: readonly { account: string; offerId: string; kind: Kind }[],
): Promise<{ account: string; kind: Kind; offerIds: string[] }[]> {
  return sql.rows(
    `SELECT n.account, n.kind, array_agg(n."offerId") AS "offerIds"
     FROM json_to_recordset($2) AS n(account text, "offerId" text, kind text)
     JOIN catalog.accounts a ON (a.tenant_id, a.id) = ($1, n.account)
     LEFT JOIN catalog.listings l ON (l.tenant_id, l.account, l.offer_id) = ($1, n.account, n."offerId")
     WHERE to_jsonb(a) ->> (n.kind || '_mode') <> 'live' AND to_jsonb(l) ->> (n.kind || '_mode') IS DISTINCT FROM 'live'
     GROUP BY n.account, n.kind`,
    [tenantId, JSON.stringify(asked, ["account", "offerId", "kind"])],
  );
}
