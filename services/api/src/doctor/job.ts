import { isTestAccount, readConnectedAccounts } from "@shelfsync/catalog";
import { marketplaceNamed } from "@shelfsync/registry";

import { linkTo } from "@shelfsync/context";
import type { Job } from "@shelfsync/onboarding";
import { examine } from "./examine";
import { daysLeft } from "./judge";
import type { Report } from "./report";

/** A run is short, so one that was cut off starts again from the top. */
export async function runDoctor(job: Job): Promise<"done"> {
  const { database, keyring, log, signal } = job;
  const key = [job.tenantId, job.account];
  const [account] = await readConnectedAccounts(database, job);
  if (!account) return "done";
  const [stored] = await database.rows<{ expiresAt: Date | null }>(
    `SELECT expires_at AS "expiresAt" FROM catalog.account_credentials WHERE (tenant_id, account) = ($1, $2)`,
    key,
  );
  const { calls, credentialsExpireAt = stored?.expiresAt ?? undefined } = await examine({
    marketplace: marketplaceNamed(account.marketplace),
    link: linkTo(job, account, keyring.open(account, account.sealedCredentials)),
    log,
    signal,
    onProgress: (progress) => job.commit({ progress }),
  });
  const now = new Date();
  const report: Report = {
    marketplace: account.marketplace,
    sandbox: account.sandbox,
    testEnvironment: isTestAccount(account),
    checkedAt: now.toISOString(),
    credentialsExpireAt: credentialsExpireAt?.toISOString() ?? null,
    daysLeft: daysLeft(credentialsExpireAt, now),
    calls,
  };
  await job.commit({}, (sql) =>
    sql.rows(
      "INSERT INTO api.doctor_reports VALUES ($1, $2, $3) ON CONFLICT (tenant_id, account) DO UPDATE SET report = $3",
      [...key, report],
    ),
  );
  return "done";
}
