// The doctor tries every read that Shelfsync relies on, and reports where a reply is not what the client expects.

import * as catalog from "@shelfsync/catalog";
import type { AccountDatabase, AccountSql } from "@shelfsync/catalog";
import { linkTo } from "@shelfsync/context";
import { marketplaceNamed } from "@shelfsync/registry";
import type { z } from "zod";

import { enqueueJob, jobState, readJob } from "../jobs/queries";
import { startJob, type JobHandler } from "../jobs/runner";
import { readLastReport, saveReport } from "./queries";
import { daysLeft, report, type Report } from "./report";
import { runProbes } from "./run-probes";

export const doctorState = jobState.extend({
  report: report.nullable().describe("Of the last run that finished"),
});

export async function startDoctor(db: AccountDatabase): Promise<z.infer<typeof doctorState>> {
  await startJob(db, (tx) => enqueueJob(tx, "doctor"));
  return readDoctor(db);
}

export async function readDoctor(db: AccountSql): Promise<z.infer<typeof doctorState>> {
  // In this order, so that a run that is done never comes with the report of the one before.
  return { ...(await readJob(db, "doctor")), report: await readLastReport(db) };
}

/** A run is short, so one that was cut off starts again from the top. */
export const runDoctor: JobHandler = async (job) => {
  const account = await catalog.readConnectedAccount(job.database, job);
  if (!account) return "done";
  const stored = await catalog.readStoredCredentials(job.db);
  const { calls, credentialsExpireAt = stored?.expiresAt ?? undefined } = await runProbes({
    marketplace: marketplaceNamed(account.marketplace),
    link: linkTo(job, account, job.keyring.open(account, account.sealedCredentials)),
    log: job.log,
    signal: job.signal,
    onProgress: (progress) => job.commit({ progress }),
  });
  const now = new Date();
  const result: Report = {
    marketplace: account.marketplace,
    sandbox: account.sandbox,
    testEnvironment: catalog.isTestAccount(account),
    checkedAt: now.toISOString(),
    credentialsExpireAt: credentialsExpireAt?.toISOString() ?? null,
    daysLeft: daysLeft(credentialsExpireAt, now),
    calls,
  };
  await job.commit({}, (tx) => saveReport(tx, result));
  return "done";
};
