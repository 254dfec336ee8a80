// A pull lists the account's offers, links those that clearly are one of the seller's products, and sends the rest to triage.

import { databaseNow, readProductFacts, type AccountDatabase, type AccountSql } from "@shelfsync/catalog";
import { openAccount } from "@shelfsync/context";
import { marketplaceNamed } from "@shelfsync/registry";
import { chunk, partition } from "es-toolkit";
import { z } from "zod";

import { deleteFinishedJob, enqueueJob, jobState, readJob } from "../jobs/queries";
import { startJob, type Job, type JobHandler } from "../jobs/runner";
import { requireMappings } from "../map-warehouses/locations";
import { matchOffers } from "./match";
import * as queries from "./queries";

const OFFERS_PER_TRANSACTION = 1000;

export const pullState = jobState.extend({
  step: z.string().nullable().describe("listing, matching or creating"),
  ...queries.offerCounts.shape,
});
type PullState = z.infer<typeof pullState>;

export async function startPull(db: AccountDatabase, createProducts: boolean): Promise<PullState> {
  await startJob(db, async (tx) => {
    if (createProducts) await requireMappings(tx);
    await enqueueJob(tx, "pull", createProducts);
    // The pull adds that job again if any product is left to create.
    await deleteFinishedJob(tx, "creation");
  });
  return readPull(db);
}

/** Creating products is a job of its own, but is shown as the pull's last step. */
export async function readPull(db: AccountSql): Promise<PullState> {
  const [pull, creation] = [await readJob(db, "pull"), await readJob(db, "creation")];
  const isCreating = pull.state === "done" && (creation.state === "running" || creation.state === "failed");
  return { ...(isCreating ? creation : pull), ...(await queries.countOffers(db)) };
}

export const pullOffers: JobHandler = async (job) => {
  if (job.step === "listing") await listOffers(job);
  await matchUnlinked(job);
  await job.commit({}, async (tx) => {
    if (job.createProducts) await queries.markUnmatchedForCreation(tx);
    if ((await queries.countOffers(tx)).creating > 0) await enqueueJob(tx, "creation");
  });
  return "done";
};

/** After a restart it lists from the first page again, as marketplaces' cursors do not last. */
async function listOffers(job: Job): Promise<void> {
  const { account, link } = await openAccount(job, job);
  const startedAt = await databaseNow(job.database);
  let progress = 0;
  for await (const page of marketplaceNamed(account.marketplace).directory(link).offers())
    await job.commit({ progress: (progress += page.length) }, (tx) => queries.saveOffers(tx, page));
  await job.commit({ step: "matching", progress: 0 }, (tx) => queries.forgetUnseenOffers(tx, startedAt));
}

async function matchUnlinked(job: Job): Promise<void> {
  const offers = await queries.readOffersToMatch(job.db);
  const matches = offers.length > 0 ? matchOffers(offers, await readProductFacts(job.db)) : [];
  let progress = 0;
  for (const batch of chunk(matches, OFFERS_PER_TRANSACTION)) {
    await job.commit({ progress: (progress += batch.length) }, async (tx) => {
      // A person may have decided on some of them in triage meanwhile.
      const undecided = await queries.lockUndecided(tx, batch);
      const open = batch.filter(({ offerId }) => undecided.get(offerId) === null);
      const [links, doubts] = partition(open, (match) => "sku" in match);
      await queries.linkOffers(tx, links);
      await queries.sendToTriage(tx, doubts);
    });
  }
  for (const batch of chunk(await queries.readOffersWithFurtherStores(job.db), OFFERS_PER_TRANSACTION))
    await job.commit({}, (tx) => queries.linkFurtherStores(tx, batch));
}
