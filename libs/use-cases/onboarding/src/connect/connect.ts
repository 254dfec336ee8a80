import * as catalog from "@shelfsync/catalog";
import type { Account, AccountSql, Credentials } from "@shelfsync/catalog";
import { linkTo, type Context } from "@shelfsync/context";
import { admitTenant } from "@shelfsync/offboarding";
import { isTestEnvironment, type Connection, type Limit, type Location } from "@shelfsync/ports";
import { marketplaceNamed } from "@shelfsync/registry";
import { Refusal } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";

import { enqueueJob } from "../jobs/queries";
import { jobAlarm } from "../jobs/runner";
import { saveLocations } from "../map-warehouses/queries";
import {
  checkFields,
  checkRequest,
  type CallerContext,
  type ConnectRequest,
  type UnidentifiedAccount,
} from "./form";

interface Connected {
  readonly account: Account;
  readonly locations: readonly Location[];
  readonly credentialsExpireAt: Date | null;
}

/** Runs in the transaction that adds a new account. */
export type SetUp = (context: Context, tx: AccountSql) => Promise<void>;

export async function connectWithCredentials(
  context: CallerContext,
  request: ConnectRequest & { credentials: Credentials },
  setUp: SetUp,
): Promise<Connected> {
  const wanted = checkRequest(context, request);
  const { credentialFields } = marketplaceNamed(wanted.marketplace);
  return connect(context, wanted, checkFields(credentialFields, request.credentials), { setUp });
}

/** Checks the credentials with the marketplace and stores them encrypted. A new account starts in dry-run, and the doctor checks it. */
export async function connect(
  context: Context,
  wanted: UnidentifiedAccount,
  credentials: Credentials,
  { setUp, consentEndsAt }: { setUp?: SetUp; consentEndsAt?: Date },
): Promise<Connected> {
  const db = catalog.accountDatabase(context.database, wanted);
  const marketplace = marketplaceNamed(wanted.marketplace);
  const former = await catalog.readConnectedAccount(db.sql, db);
  if (former && (former.marketplace !== wanted.marketplace || former.sandbox !== wanted.sandbox)) {
    const where = `${former.marketplace}${former.sandbox ? " in the sandbox" : ""}`;
    throw new Refusal("conflict", "exists", `The account ${db.account} is on ${where}. Choose another id.`);
  }
  const isTest = isTestEnvironment(credentials);
  await requireSameEnvironment(db, isTest);

  const speed = wanted.speed ?? former?.speed ?? 1;
  const unidentified = linkToUnidentified(context, { ...wanted, speed }, credentials);
  const spent: Limit[] = [];
  const counting: Connection = {
    ...unidentified,
    call(request) {
      spent.push(...request.limits.filter(({ sharedBy }) => !sharedBy));
      return unidentified.call(request);
    },
  };
  const { sellerId, credentialsExpireAt = consentEndsAt } = await marketplace
    .directory(counting)
    .identify(new Date());
  const identity = { ...wanted, speed, sellerId: isTest ? catalog.TEST_SELLER_PREFIX + sellerId : sellerId };
  const link = linkTo(context, identity, credentials);
  // The marketplace counted those calls against this seller's limits, and more are about to follow.
  for (const limit of spent) await link.charge(limit, 1);
  // Some credentials name their seller without a call. So read before saving, to prove that the marketplace takes them.
  const locations = await marketplace.directory(link).locations();

  await db.transaction(async (tx) => {
    await admitTenant(tx.sql, tx.tenantId);
    const isNew = (await catalog.readSellerId(tx)) === undefined;
    const sealedCredentials = context.keyring.seal(identity, credentials);
    await catalog.saveAccount(tx.sql, { ...identity, sealedCredentials }, credentialsExpireAt);
    if (isNew) await setUp?.(context, tx);
    await saveLocations(tx, locations);
    await enqueueJob(tx, "doctor");
  });
  jobAlarm.ring();
  await unidentified.dropFormerTokens();
  return {
    account: await catalog.accountOf(db),
    locations,
    credentialsExpireAt: credentialsExpireAt ?? null,
  };
}

/** Budgets are kept by seller id, so the calls that find it out need a placeholder. */
export function linkToUnidentified(
  context: Context,
  wanted: UnidentifiedAccount,
  credentials: Credentials,
): VendorLink {
  const sellerId = `unidentified/${wanted.tenantId}/${wanted.account}`;
  return linkTo(context, { ...wanted, speed: wanted.speed ?? 1, sellerId }, credentials);
}

/** An account's listings and orders belong to one environment, even after its credentials are erased. */
async function requireSameEnvironment(db: AccountSql, isTest: boolean): Promise<void> {
  const sellerId = await catalog.readSellerId(db);
  if (sellerId === undefined || catalog.isTestAccount({ sellerId }) === isTest) return;
  const [from, to] = isTest ? ["production", "the test environment"] : ["the test environment", "production"];
  throw new Refusal(
    "conflict",
    "other-environment",
    `The account ${db.account} is in ${from}, and these credentials are for ${to}. An account cannot switch, so connect them under another id.`,
  );
}
