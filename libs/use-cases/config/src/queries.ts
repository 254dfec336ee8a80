// api.rule_sets, api.rule_set_followers and api.applied_changes.

import { only, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

import type { SetUser } from "./checks";
import type { RuleSet } from "./file/schema";
import type { SetProposal, Stored } from "./propose";
import type { Difference } from "./tree";

/** As long as other changes of prices are listed for reverting. */
const KEPT = "interval '90 days'";

/** With a `tenantId`, only that seller and the set that it follows. */
export async function readRuleSets(
  sql: Sql,
  tenantId: string | null,
): Promise<Pick<Stored, "ruleSets" | "followers">> {
  const { ruleSets, followers } = only(
    await sql.rows<{ ruleSets: Record<string, RuleSet>; followers: [string, string][] }>(
      `WITH f AS (SELECT * FROM api.rule_set_followers WHERE tenant_id = coalesce($1, tenant_id))
       SELECT (SELECT coalesce(json_object_agg(name, rules ORDER BY name), '{}') FROM api.rule_sets
               WHERE $1 IS NULL OR name IN (SELECT rule_set FROM f)) AS "ruleSets",
         (SELECT coalesce(json_agg(ARRAY[tenant_id, rule_set]), '[]') FROM f) AS followers`,
      [tenantId],
    ),
  );
  return { ruleSets, followers: new Map(followers) };
}

export function readSetUsers(sql: Sql): Promise<SetUser[]> {
  return sql.rows(
    `SELECT DISTINCT t.id AS "tenantId", f.rule_set AS "ruleSet", t.currency, a.marketplace
     FROM api.rule_set_followers f JOIN catalog.tenants t ON t.id = f.tenant_id
     JOIN catalog.accounts a ON a.tenant_id = t.id AND a.detached IS NULL ORDER BY 1, 4`,
  );
}

/** Until the transaction ends, no other changes a set or who follows one. */
export async function lockRuleSets(transaction: Sql): Promise<void> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.rule-sets', 0))");
}

export async function saveRuleSets(sql: Sql, sets: readonly SetProposal[]): Promise<void> {
  await sql.rows(
    `MERGE INTO api.rule_sets s USING jsonb_to_recordset($1) AS n(name text, after jsonb) ON s.name = n.name
     WHEN MATCHED AND n.after IS NULL THEN DELETE
     WHEN MATCHED THEN UPDATE SET rules = n.after
     WHEN NOT MATCHED AND n.after IS NOT NULL THEN INSERT VALUES (n.name, n.after)`,
    [JSON.stringify(sets)],
  );
}

export async function saveFollower(sql: Sql, tenantId: string, ruleSet: string | null): Promise<void> {
  await sql.rows(
    `WITH gone AS (DELETE FROM api.rule_set_followers WHERE tenant_id = $1 AND $2::text IS NULL)
     INSERT INTO api.rule_set_followers SELECT $1, $2 WHERE $2 IS NOT NULL
     ON CONFLICT (tenant_id) DO UPDATE SET rule_set = excluded.rule_set`,
    [tenantId, ruleSet],
  );
}

export interface Applied {
  /** Null for the rule sets, each of which is one difference. */
  readonly tenantId: string | null;
  readonly differences: readonly Difference[];
}

/** Also forgets those that are too old to revert. */
export async function saveApplied(sql: Sql, change: string, applied: readonly Applied[]): Promise<void> {
  await sql.rows(
    `WITH old AS (
       DELETE FROM api.applied_changes WHERE ctid = ANY(ARRAY(
         SELECT ctid FROM api.applied_changes WHERE at < now() - ${KEPT} LIMIT 1000 FOR UPDATE SKIP LOCKED)))
     INSERT INTO api.applied_changes (change_id, tenant_id, differences)
     SELECT $1, "tenantId", differences FROM jsonb_to_recordset($2) AS n("tenantId" text, differences jsonb)`,
    [change, JSON.stringify(applied)],
  );
}

/** A null `tenantId` gives every seller's part, and then the rule sets'. */
export function readApplied(sql: Sql, change: string, tenantId: string | null): Promise<Applied[]> {
  return sql.rows(
    `SELECT tenant_id AS "tenantId", differences FROM api.applied_changes
     WHERE change_id = $1 AND ($2::text IS NULL OR tenant_id = $2) AND at > now() - ${KEPT} ORDER BY tenant_id`,
    [change, tenantId],
  );
}

export const appliedChange = z.object({
  change: z.string(),
  at: z.date(),
  actor: z.string(),
  tenants: z.array(z.string()),
  settings: z.int().describe("How many it changed"),
});

/** The latest 50, newest first. */
export function listApplied(sql: Sql, tenantId: string | null): Promise<z.infer<typeof appliedChange>[]> {
  return sql.rows(
    `SELECT change_id AS change, at, actor, array_remove(array_agg(tenant_id ORDER BY tenant_id), NULL) AS tenants,
       sum(jsonb_array_length(differences)) AS settings
     FROM api.applied_changes WHERE ($1::text IS NULL OR tenant_id = $1) AND at > now() - ${KEPT}
     GROUP BY change_id, at, actor ORDER BY at DESC LIMIT 50`,
    [tenantId],
  );
}
