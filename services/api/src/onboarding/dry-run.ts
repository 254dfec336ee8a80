import {
  only,
  pageOf,
  pageQuery,
  readAccount,
  readPage,
  type AccountKey,
  type Sql,
} from "@shelfsync/catalog";
import { jobAlarm, jobState, readJob, startJob } from "@shelfsync/onboarding";
import { marketplaceNamed } from "@shelfsync/registry";
import { z } from "zod";

import { route } from "../http/route";
import { keyOf, requireConnected } from "./accounts";
import { extraChange, withWholePrices } from "./whole-prices";

const kind = z.enum(["stock", "price"]);
const finding = z
  .enum(["zero", "large-price-move", "no-figure", "held", "missing", "change", "unread", "same"])
  .describe(
    "Gravest first. A large move is beyond `maxStepPercent`; with `no-figure` the stock is left alone; `held` by a guard; `missing` at the marketplace",
  );

const row = z.object({
  finding,
  kind,
  target: z.string(),
  sku: z.string(),
  offerId: z.string(),
  live: z.int().nullable().describe("Units, or a price in minor units of `liveCurrency`"),
  desired: z.int(),
  currency: z.string().nullable(),
  liveCurrency: z.string().nullable(),
  reason: z.string().describe("Why that is the desired value, or why it is held"),
});

const count = z.object({ kind, finding, count: z.int() });
const summary = jobState.extend({
  step: z
    .string()
    .nullable()
    .describe("first-reading or second-reading. The report is whole once the second is reached"),
  dueAt: z
    .date()
    .nullable()
    .describe(
      "When it goes on. The readings are the account's settle time apart, divided by a sandbox's speed",
    ),
  counts: z.array(count),
  uncomputed: z
    .int()
    .describe("Targets that were read but have no desired value yet, and so are not in the report"),
});

async function readSummary(sql: Sql, key: AccountKey): Promise<z.infer<typeof summary>> {
  const job = await readJob(sql, key, "dry-run");
  const values = [key.tenantId, key.account];
  const counts = await sql.rows<z.infer<typeof count>>(
    "SELECT kind, finding, count(*) FROM api.dry_run WHERE (tenant_id, account) = ($1, $2) GROUP BY rank, finding, kind ORDER BY rank, kind DESC",
    values,
  );
  const rest = await sql.rows<{ uncomputed: number }>(
    `SELECT count(*) AS uncomputed FROM api.readings r WHERE (tenant_id, account) = ($1, $2)
       AND (location IS NULL OR location IN (SELECT location FROM catalog.warehouse_mappings WHERE (tenant_id, account) = ($1, $2)))
       AND (SELECT true FROM delivery.ledger l WHERE (l.kind, l.tenant_id, l.account, l.target) = (r.kind, $1, $2, r.target)) IS NULL`,
    values,
  );
  return { ...job, counts, ...only(rest) };
}

export const dryRunRoutes = [
  route("POST /tenants/:tenant/accounts/:account/dry-run", {
    summary:
      "Start reading the account's live stock and prices, for the report and for the checks before going live",
    reply: summary,
    async handle({ database, params }) {
      await requireConnected(database, params);
      await database.transaction(async (sql) => {
        await startJob(sql, keyOf(params), "dry-run");
        await sql.rows("DELETE FROM api.readings WHERE (tenant_id, account) = ($1, $2)", [
          params.tenant,
          params.account,
        ]);
      });
      jobAlarm.ring();
      return readSummary(database, keyOf(params));
    },
  }),
  route("GET /tenants/:tenant/accounts/:account/dry-run", {
    summary: "Show how far the dry run has come, and count what going live would change",
    reply: summary,
    async handle({ database, params }) {
      await readAccount(database, params);
      return readSummary(database, keyOf(params));
    },
  }),
  route("GET /tenants/:tenant/accounts/:account/dry-run/report", {
    summary: "List live against desired values, with zeros and large price moves on top",
    query: pageQuery.extend({ kind: kind.optional(), finding: finding.optional() }),
    reply: pageOf(
      row.extend({
        extras: z.array(extraChange).describe("The figures beside a price, and what its write does to each"),
      }),
    ),
    async handle({ database, params, query }) {
      const { keep } = marketplaceNamed((await readAccount(database, params)).marketplace).priceRules;
      const match = { ...params, kind: query.kind, finding: query.finding };
      const { items, next } = await readPage(
        database,
        { from: "api.dry_run", schema: row, match, order: ["rank", "size", "kind", "target"] },
        query,
      );
      return { items: await withWholePrices(database, keyOf(params), keep, items), next };
    },
  }),
];
