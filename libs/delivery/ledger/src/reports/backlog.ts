import type { Sql } from "@shelfsync/catalog";
import { observeGauges, worst, type Sample } from "@shelfsync/runtime";
import { sumBy } from "es-toolkit";

import { BREAKER_CODE } from "../holds";
import type { LedgerKind } from "../row";

/** Why a row is dirty. Only `waiting` is the platform's to mend, so that one seller's trouble pages nobody. */
const STATES = ["waiting", "resend", "rejected", "held", "blocked"] as const;

/** One account's dirty rows that are alike. */
export interface Backlog {
  readonly tenant: string;
  readonly account: string;
  readonly marketplace: string;
  readonly state: (typeof STATES)[number];
  readonly sellOut: boolean;
  /** The vendor's, if it rejected them, or the breaker's. */
  readonly code: string | null;
  readonly dirty: number;
  readonly failing: number;
  readonly oldestSeconds: number;
}

const GAUGES = {
  shelfsync_dirty_targets: "Live targets that are owed a write.",
  shelfsync_failing_targets: "Live targets whose last write was rejected or lost, or is overdue.",
  shelfsync_held_targets: "Live targets that a guard, the breaker or a quarantine holds.",
  shelfsync_held_zeros: "Zeros that the breaker holds, whose goods are still on sale.",
  shelfsync_oldest_dirty_seconds: "How long the oldest dirty target in each state has been owed a write.",
  shelfsync_oldest_sell_out_seconds: "How long the oldest zero in the state `waiting` has been owed a write.",
  shelfsync_rejected_targets:
    "Targets whose last write was rejected, for each kind's ten commonest vendor codes.",
  shelfsync_worst_oldest_dirty_seconds: "The ten accounts that are furthest behind, for each kind and state.",
  shelfsync_worst_failing_targets: "The ten accounts with the most failing targets, for each kind.",
};

/** The gauges to alert on (G10). They cover all accounts, so every replica reports the same figures. */
export function observeBacklog(sql: Sql, kind: LedgerKind): void {
  observeGauges(GAUGES, async () => {
    const marketplaces = await sql.rows<{ id: string }>("SELECT id FROM catalog.marketplaces");
    const names = marketplaces.map(({ id }) => id);
    return backlogSamples(kind, names, await readBacklog(sql, kind));
  });
}

type Measure = (backlogs: readonly Backlog[]) => number;

const dirty: Measure = (backlogs) => sumBy(backlogs, (backlog) => backlog.dirty);
const failing: Measure = (backlogs) => sumBy(backlogs, (backlog) => backlog.failing);
const oldest: Measure = (backlogs) =>
  backlogs.reduce((most, backlog) => Math.max(most, backlog.oldestSeconds), 0);

export function backlogSamples(
  kind: LedgerKind,
  marketplaces: readonly string[],
  all: readonly Backlog[],
): Record<keyof typeof GAUGES, Sample[]> {
  const inState = (state: Backlog["state"]): Backlog[] => all.filter((backlog) => backlog.state === state);
  const perMarketplace = (backlogs: readonly Backlog[], measure: Measure, labels = {}): Sample[] =>
    marketplaces.map((marketplace) => ({
      value: measure(backlogs.filter((backlog) => backlog.marketplace === marketplace)),
      labels: { kind, marketplace, ...labels },
    }));
  const worstBy = (
    backlogs: readonly Backlog[],
    measure: Measure,
    labelsOf: (backlog: Backlog) => Record<string, string>,
  ): Sample[] =>
    worst(
      [...Map.groupBy(backlogs, (backlog) => JSON.stringify(labelsOf(backlog))).values()].map((alike) => ({
        value: measure(alike),
        labels: { kind, ...(alike[0] && labelsOf(alike[0])) },
      })),
    );
  const seller = ({ tenant, account, marketplace }: Backlog) => ({ tenant, account, marketplace });
  const sellOuts = inState("waiting").filter(({ sellOut }) => sellOut);
  const heldZeros = inState("held").filter(({ sellOut, code }) => sellOut && code === BREAKER_CODE);

  return {
    shelfsync_dirty_targets: perMarketplace(all, dirty),
    shelfsync_failing_targets: perMarketplace(all, failing),
    shelfsync_held_targets: perMarketplace(inState("held"), dirty),
    shelfsync_held_zeros: kind === "stock" ? perMarketplace(heldZeros, dirty) : [],
    shelfsync_oldest_dirty_seconds: STATES.flatMap((state) =>
      perMarketplace(inState(state), oldest, { state }),
    ),
    shelfsync_oldest_sell_out_seconds: kind === "stock" ? perMarketplace(sellOuts, oldest) : [],
    shelfsync_rejected_targets: worstBy(inState("rejected"), dirty, ({ marketplace, code }) => ({
      marketplace,
      code: code ?? "",
    })),
    shelfsync_worst_oldest_dirty_seconds: STATES.flatMap((state) =>
      worstBy(inState(state), oldest, (backlog) => ({ ...seller(backlog), state })),
    ),
    shelfsync_worst_failing_targets: worstBy(all, failing, seller),
  };
}

// Reads only dirty rows, through their partial index, and groups them before anything is asked about accounts.
function readBacklog(sql: Sql, kind: LedgerKind): Promise<Backlog[]> {
  const OWN = (table: string): string => `(${table}.tenant_id, ${table}.account) = (a.tenant_id, a.id)`;
  return sql.rows<Backlog>(
    `SELECT a.tenant_id AS tenant, a.id AS account, a.marketplace, l.sell_out AS "sellOut", l.code, l.dirty, l.failing,
       extract(epoch FROM now() - l.since)::float8 AS "oldestSeconds",
       CASE WHEN l.state = 'waiting' AND (
         a.detached = 'leave' OR (a.detached = 'zero' AND NOT l.sell_out)
         OR NOT EXISTS (SELECT FROM catalog.account_credentials c WHERE ${OWN("c")})
         OR EXISTS (SELECT FROM catalog.account_controls c WHERE ${OWN("c")} AND (c.action = 'stop' OR NOT l.sell_out))
         OR EXISTS (SELECT FROM delivery.account_faults f WHERE ${OWN("f")} AND f.kind = 'account'
                      AND (f.activity = $1 OR f.vendor_code = 'cannot-start' OR (f.activity = 'orders' AND NOT l.sell_out)))
       ) THEN 'blocked' ELSE l.state END AS state
     FROM (
       SELECT tenant_id, account, priority = 0 AS sell_out,
         CASE WHEN status = 'rejected' OR vendor_code = '${BREAKER_CODE}' THEN left(vendor_code, 64) END AS code,
         CASE WHEN stage = 'held' OR vendor_code IN ('hourly-limit', 'marketplace-promotion') THEN 'held' WHEN status = 'rejected' THEN 'rejected'
           WHEN status = 'confirmed' AND confirmed_version >= changed_version THEN 'resend' ELSE 'waiting' END AS state,
         count(*) AS dirty, count(*) FILTER (WHERE failures > 0 OR overdue_at < now()) AS failing, min(dirty_since) AS since
       FROM delivery.ledger WHERE kind = $1 AND dirty_since IS NOT NULL AND mode = 'live' GROUP BY 1, 2, 3, 4, 5
     ) l JOIN catalog.accounts a ON (a.tenant_id, a.id) = (l.tenant_id, l.account)`,
    [kind],
  );
}
