// A seller leaves in three steps, each safe to repeat and to run on several replicas at once: the accounts are
// detached; when the last zeros are out the secrets are erased; then the products go, which retires their records.

import { only, type Sql } from "@shelfsync/catalog";
import { actingAs, forEachSeller, type Context } from "@shelfsync/context";
import { Alarm, Refusal, repeat } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";

const CHUNK = 1000;
const alarm = new Alarm();

/** Secrets, and whatever would go on working for the seller. */
const ERASED = [
  "catalog.account_credentials",
  "delivery.tokens",
  "delivery.vendor_cache",
  "delivery.account_faults",
  "delivery.breaker_moves",
  "delivery.past_prices",
  "delivery.unknown_offers",
  "delivery.feed_gaps",
  "delivery.unreadable_replies",
  "catalog.unclear_items",
  "catalog.failing_skus",
  "api.consents",
  "api.account_jobs",
  // After the jobs, so that a run which is under way cannot store another.
  "api.doctor_reports",
  "api.webhooks",
  "api.imports",
  "api.import_profiles",
];
/** In the order that their references allow. A product takes its stock, promotions and content with it. */
const RETIRED = [
  "delivery.displaced_prices",
  "api.readings",
  "api.offers",
  "catalog.listings",
  "catalog.bundle_parts",
  "catalog.products",
];

const stock = z.enum(["zero", "leave"]).describe("Whether live offers get a last zero, or stay on sale");
const offboarding = z.object({
  state: z.enum(["none", "detaching", "retiring", "done"]),
  stock: stock.nullable(),
  owedTargets: z.int().describe("Those not yet retired, or whose last zero is not confirmed"),
  exportedAt: z.date().nullable(),
  requestedAt: z.date().nullable(),
  finishedAt: z.date().nullable(),
});
type Offboarding = z.infer<typeof offboarding>;

const OWED = `FROM delivery.ledger WHERE kind IN ('stock', 'price', 'content') AND tenant_id = $1
  AND (NOT retired OR (mode = 'live' AND dirty_since IS NOT NULL))`;

async function readOffboarding(sql: Sql, tenantId: string): Promise<Offboarding> {
  return only(
    await sql.rows<Offboarding>(
      `SELECT CASE WHEN o.tenant_id IS NULL THEN 'none' WHEN erased_at IS NULL THEN 'detaching' WHEN finished_at IS NULL THEN 'retiring' ELSE 'done' END AS state,
         stock, requested_at AS "requestedAt", finished_at AS "finishedAt", (SELECT count(*) ${OWED}) AS "owedTargets",
         (SELECT e.finished_at FROM api.exports e WHERE e.tenant_id = $1) AS "exportedAt"
       FROM (SELECT) always LEFT JOIN api.offboardings o ON o.tenant_id = $1`,
      [tenantId],
    ),
  );
}

/** Stock is left out: orders move it until the very end. */
async function changedSinceExport(sql: Sql, tenantId: string): Promise<boolean> {
  const changes = await sql.rows(
    `SELECT FROM catalog.history WHERE tenant_id = $1 AND at > (SELECT finished_at + interval '1 ms' FROM api.exports WHERE tenant_id = $1)
       AND table_name IN ('products', 'listings', 'bundle_parts', 'promotions', 'content_overrides') LIMIT 1`,
    [tenantId],
  );
  return changes.length > 0;
}

async function cutOff(sql: Sql, tenantId: string, detached: z.infer<typeof stock>): Promise<void> {
  // An account that was left earlier gets no zero any more.
  await sql.rows(
    `WITH revoked AS (UPDATE api.keys SET revoked_at = now() WHERE tenant_id = $1 AND revoked_at IS NULL),
     links AS (DELETE FROM api.consents WHERE tenant_id = $1)
     UPDATE catalog.accounts SET detached = $2 WHERE tenant_id = $1 AND (detached IS NULL OR (detached, $2) = ('zero', 'leave'))`,
    [tenantId, detached],
  );
}

export function advanceOffboardings({ database, log, signal }: Context): Promise<void> {
  return repeat({ name: "off-boarding", log, signal, alarm }, async () => {
    // A worker takes a moment to notice that its credentials are gone, and may store one more token.
    await database.rows(
      "DELETE FROM delivery.tokens WHERE tenant_id IN (SELECT tenant_id FROM api.offboardings WHERE erased_at > now() - interval '1 day')",
    );
    const leaving = await database.rows<{ tenantId: string; requestedBy: string }>(
      `SELECT tenant_id AS "tenantId", requested_by AS "requestedBy" FROM api.offboardings WHERE finished_at IS NULL`,
    );
    await forEachSeller(log, "off-boarding", leaving, ({ tenantId, requestedBy }) =>
      actingAs(database, requestedBy).transaction((sql) => advance(sql, tenantId)),
    );
    return leaving.length > 0 ? 500 : 5000;
  });
}

async function advance(sql: Sql, tenantId: string): Promise<void> {
  const [row] = await sql.rows<{ erased: boolean; stock: z.infer<typeof stock> }>(
    "SELECT erased_at IS NOT NULL AS erased, stock FROM api.offboardings WHERE tenant_id = $1 AND finished_at IS NULL FOR UPDATE SKIP LOCKED",
    [tenantId],
  );
  if (!row) return;
  if (!row.erased) {
    // Again, for an account or a key that was added meanwhile.
    await cutOff(sql, tenantId, row.stock);
    const { waiting } = only(
      await sql.rows<{ waiting: boolean }>(
        `SELECT EXISTS (SELECT FROM catalog.wakeups WHERE tenant_id = $1 AND due_at <= now()) OR EXISTS (SELECT ${OWED}) AS waiting`,
        [tenantId],
      ),
    );
    if (waiting) return;
    for (const table of ERASED) await sql.rows(`DELETE FROM ${table} WHERE tenant_id = $1`, [tenantId]);
    await sql.rows("UPDATE api.offboardings SET erased_at = now() WHERE tenant_id = $1", [tenantId]);
  }
  for (const table of RETIRED) {
    const gone = await sql.rows(
      `DELETE FROM ${table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${table} WHERE tenant_id = $1 LIMIT ${CHUNK} FOR UPDATE)) RETURNING 1`,
      [tenantId],
    );
    if (gone.length === CHUNK) return;
  }
  await sql.rows("UPDATE api.offboardings SET finished_at = now() WHERE tenant_id = $1", [tenantId]);
}

export const offboardingRoutes = [
  route("POST /tenants/:tenant/offboarding", {
    summary:
      "Off-board a seller: revoke its keys, detach its accounts, then erase its credentials and delete its products",
    access: "operator",
    body: z.strictObject({
      confirm: z
        .string()
        .max(100)
        .describe("The tenant's id once more. The data must also have been exported within the last day"),
      stock,
    }),
    reply: offboarding,
    async handle({ database, params: { tenant }, body }) {
      if (body.confirm !== tenant)
        throw new Refusal(
          "refused",
          "not-confirmed",
          `To off-board ${tenant}, confirm with exactly that id.`,
        );
      await database.transaction(async (sql) => {
        await sql.rows("SELECT FROM api.offboardings WHERE tenant_id = $1 FOR UPDATE", [tenant]);
        const former = await readOffboarding(sql, tenant);
        if (former.stock === "leave" && body.stock === "zero")
          throw new Refusal(
            "conflict",
            "offboarding",
            "The offers have been left on sale, and can no longer be set to zero.",
          );
        if (former.state === "retiring" || former.state === "done") return;
        if (former.state === "none" && (former.exportedAt?.getTime() ?? 0) < Date.now() - 86_400_000)
          throw new Refusal(
            "conflict",
            "not-exported",
            "Export the seller's data first, as off-boarding deletes its products.",
          );
        if (former.state === "none" && (await changedSinceExport(sql, tenant)))
          throw new Refusal(
            "conflict",
            "not-exported",
            "The seller's products have changed since the export. Export them again.",
          );
        await sql.rows(
          "INSERT INTO api.offboardings (tenant_id, stock) VALUES ($1, $2) ON CONFLICT (tenant_id) DO UPDATE SET stock = $2",
          [tenant, body.stock],
        );
        await cutOff(sql, tenant, body.stock);
      });
      alarm.ring();
      return readOffboarding(database, tenant);
    },
  }),
  route("GET /tenants/:tenant/offboarding", {
    summary: "Show how far a seller's off-boarding has come",
    access: "operator",
    reply: offboarding,
    handle: ({ database, params }) => readOffboarding(database, params.tenant),
  }),
];
