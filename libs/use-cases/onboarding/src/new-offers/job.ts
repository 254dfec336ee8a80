// Matches the offers that are made in a portal after onboarding. A clear match gets a provisional listing, and the rest go to triage.

import { readProductFacts, requestOrderPoll } from "@shelfsync/catalog";
import { openAccount, type Context } from "@shelfsync/context";
import { dismissUnknownOffers } from "@shelfsync/ledger";
import type { Offer } from "@shelfsync/ports";
import { marketplaceNamed } from "@shelfsync/registry";
import { repeat } from "@shelfsync/runtime";
import { difference, partition } from "es-toolkit";

import { jobAlarm, type Job, type JobHandler } from "../jobs/runner";
import { linkFurtherStores, linkOffers, saveOffers, sendToTriage } from "../pull/queries";
import { matchUnattended } from "./match";
import * as queries from "./queries";

const OFFERS_PER_RUN = 1000;
/** After a run the job rests this many times as long as it took, so that a stream of new offers is matched in batches. */
const REST_FACTOR = 4;
const LONGEST_REST_MS = 15 * 60_000;
/** After this many failed runs a failed look-up counts as a miss, or an id that the marketplace refuses would be asked for ever. */
const FAILURES_BEFORE_MISS = 2;

export function watchForNewOffers({ database, log, signal }: Context): Promise<void> {
  return repeat({ name: "looking for new offers", log, signal }, async () => {
    if (await queries.startDueJobs(database)) jobAlarm.ring();
    return 1000;
  });
}

export const matchNewOffers: JobHandler = async (job) => {
  const startedAtMs = performance.now();
  const due = await queries.readDueOffers(job.db, OFFERS_PER_RUN);
  if (due.length === 0) return "done";
  // These first, as they need no call that could fail.
  const [described, named] = partition(due, ({ offer, isKnown }) => offer !== null || isKnown);
  await match(
    job,
    idsOf(described),
    described.flatMap(({ offer }) => offer ?? []),
  );
  if (named.length > 0) {
    const found = await fetchOffers(job, new Set(idsOf(named))).catch((error: unknown): Offer[] => {
      if (job.failures < FAILURES_BEFORE_MISS || job.signal.aborted) throw error;
      job.log.warn({ err: error }, "could not look up the offers that orders name");
      return [];
    });
    await match(job, idsOf(found), found);
    await job.commit({}, (tx) => queries.recordMisses(tx, difference(idsOf(named), idsOf(found))));
  }
  return Math.min(LONGEST_REST_MS, REST_FACTOR * (performance.now() - startedAtMs));
};

const idsOf = (offers: readonly { offerId: string }[]): string[] => offers.map(({ offerId }) => offerId);

async function fetchOffers(job: Job, offerIds: ReadonlySet<string>): Promise<Offer[]> {
  const { account, link } = await openAccount(job, job);
  const directory = marketplaceNamed(account.marketplace).directory(link);
  const found = new Map<string, Offer>();
  for await (const page of directory.lookUp ? [directory.lookUp([...offerIds])] : directory.offers()) {
    for (const offer of page) if (offerIds.has(offer.offerId)) found.set(offer.offerId, offer);
    if (found.size === offerIds.size) break;
  }
  return [...found.values()];
}

/** `offers` has what the marketplace has just said of some of them. */
async function match(job: Job, offerIds: readonly string[], offers: readonly Offer[]): Promise<void> {
  if (offerIds.length === 0) return;
  const products = await readProductFacts(job.db);
  await job.commit({}, async (tx) => {
    await saveOffers(tx, offers, true);
    const matches = matchUnattended(await queries.lockNewOffers(tx, offerIds), products);
    const [links, doubts] = partition(matches, (each) => "sku" in each);
    await linkOffers(tx, links, true);
    await linkFurtherStores(tx, await queries.readProvisionalStock(tx, offerIds));
    await sendToTriage(tx, doubts);
    await dismissUnknownOffers(tx, idsOf(links));
    // A poll reserves the parked lines.
    if (links.length > 0) await requestOrderPoll(tx.sql, tx);
    // Last, because an order that names one of them waits for this row.
    await queries.dequeueOffers(tx, offerIds);
  });
}
