import { databaseNow, only, readAccount, type AccountKey, type Sql } from "@shelfsync/catalog";
import { openAccount } from "@shelfsync/context";
import { jobAlarm, jobState, readJob, startJob, type Job, type Work } from "@shelfsync/onboarding";
import { marketplaceNamed } from "@shelfsync/registry";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { route } from "../http/route";
import { keyOf, requireConnected } from "./accounts";
import { requireMappings } from "./creation";
import { matchOffers } from "./match";
import {
  forgetUnseenOffers,
  linkFurtherStores,
  linkOffers,
  lockUndecided,
  readOffersWithFurtherStores,
  readProducts,
  readUnlinkedOffers,
  saveOffers,
  sendToTriage,
} from "./offers";

const CHUNK = 1000;

const counts = z.object({
  offers: z.int(),
  linked: z.int(),
  waiting: z
    .int()
    .describe("In triage. An offer that shares another's stock is decided with that one, and not counted"),
  ignored: z.int(),
  creating: z.int().describe("About to become products"),
});
const pull = jobState.extend({
  step: z.string().nullable().describe("listing, matching or creating"),
  ...counts.shape,
});

export const pullOffers: Work = async (job) => {
  if (job.step === "listing") await listOffers(job);
  await matchUnlinked(job);
  await job.commit({}, async (sql) => {
    if (job.createProducts) await markUnmatched(sql, job);
    if ((await countOffers(sql, job)).creating > 0) await startJob(sql, job, "creation");
  });
  return "done";
};

/** A restart lists from the first page again, as marketplaces' cursors do not last. */
async function listOffers(job: Job): Promise<void> {
  const { account, link } = await openAccount(job, job);
  const startedAt = await databaseNow(job.database);
  let progress = 0;
  for await (const page of marketplaceNamed(account.marketplace).directory(link).offers())
    await job.commit({ progress: (progress += page.length) }, (sql) => saveOffers(sql, job, page));
  await job.commit({ step: "matching", progress: 0 }, (sql) => forgetUnseenOffers(sql, job, startedAt));
}

async function matchUnlinked(job: Job): Promise<void> {
  const offers = await readUnlinkedOffers(job.database, job);
  const matches = offers.length > 0 ? matchOffers(offers, await readProducts(job.database, job)) : [];
  let progress = 0;
  for (const some of chunk(matches, CHUNK)) {
    await job.commit({ progress: (progress += some.length) }, async (sql) => {
      // A person may be at work in triage.
      const undecided = await lockUndecided(
        sql,
        job,
        some.map(({ offerId }) => offerId),
      );
      const open = some.filter(({ offerId }) => undecided.get(offerId) === null);
      await linkOffers(
        sql,
        job,
        open.filter((match) => "sku" in match),
      );
      await sendToTriage(
        sql,
        job,
        open.filter((match) => "reason" in match),
      );
    });
  }
  for (const some of chunk(await readOffersWithFurtherStores(job.database, job), CHUNK))
    await job.commit({}, (sql) => linkFurtherStores(sql, job, some));
}

/** Offers with one seller's SKU between them stay in triage: they may or may not be one product. */
async function markUnmatched(sql: Sql, { tenantId, account }: AccountKey): Promise<void> {
  await sql.rows(
    `UPDATE api.offers SET create_as = seller_sku WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY(ARRAY(
       SELECT min(offer_id) FROM api.offers o WHERE (tenant_id, account) = ($1, $2) AND NOT shares_stock
       GROUP BY seller_sku
       HAVING count(*) = 1 AND bool_and(reason = 'unmatched' AND NOT ignored AND create_as IS NULL) AND catalog.is_code(seller_sku)
         AND NOT EXISTS (SELECT FROM api.offers other WHERE (other.tenant_id, other.create_as) = ($1, o.seller_sku))))`,
    [tenantId, account],
  );
}

async function countOffers(sql: Sql, { tenantId, account }: AccountKey): Promise<z.infer<typeof counts>> {
  return only(
    await sql.rows<z.infer<typeof counts>>(
      `WITH offer AS MATERIALIZED (
         SELECT reason, ignored, create_as,
           (SELECT true FROM catalog.listings l WHERE (l.tenant_id, l.account, l.offer_id) = ($1, $2, o.offer_id)) IS TRUE AS linked
         FROM api.offers o WHERE (tenant_id, account) = ($1, $2))
       SELECT count(*) AS offers, count(*) FILTER (WHERE linked) AS linked, count(*) FILTER (WHERE NOT linked AND ignored) AS ignored,
         count(*) FILTER (WHERE NOT linked AND NOT ignored AND reason IS NOT NULL AND create_as IS NULL) AS waiting,
         count(*) FILTER (WHERE NOT linked AND create_as IS NOT NULL) AS creating
       FROM offer`,
      [tenantId, account],
    ),
  );
}

/** To a person, making products is the pull's last step. */
async function readPull(sql: Sql, key: AccountKey): Promise<z.infer<typeof pull>> {
  const [pulling, creating] = [await readJob(sql, key, "pull"), await readJob(sql, key, "creation")];
  const isCreating =
    pulling.state === "done" && (creating.state === "running" || creating.state === "failed");
  return { ...(isCreating ? creating : pulling), ...(await countOffers(sql, key)) };
}

export const pullRoutes = [
  route("POST /tenants/:tenant/accounts/:account/pull", {
    summary:
      "Start pulling the account's offers, to link them by SKU and then by barcode, and put the rest in triage",
    body: z.strictObject({
      createProducts: z
        .boolean()
        .default(false)
        .describe(
          "For a seller with no file: make a product, with its price and stock, of each offer that resembles none",
        ),
    }),
    reply: pull,
    async handle({ database, params, body }) {
      const key = keyOf(params);
      await requireConnected(database, params);
      if (body.createProducts) await requireMappings(database, key);
      await database.transaction(async (sql) => {
        await startJob(sql, key, "pull", body.createProducts);
        // The pull starts it again if anything is left to make.
        await sql.rows(
          "DELETE FROM api.account_jobs WHERE (tenant_id, account, kind) = ($1, $2, 'creation') AND finished_at IS NOT NULL",
          [key.tenantId, key.account],
        );
      });
      jobAlarm.ring();
      return readPull(database, key);
    },
  }),
  route("GET /tenants/:tenant/accounts/:account/pull", {
    summary: "Show how far the last pull has come, and what became of the offers",
    reply: pull,
    async handle({ database, params }) {
      await readAccount(database, params);
      return readPull(database, keyOf(params));
    },
  }),
];
