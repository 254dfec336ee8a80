// The checks of a proposal that need the marketplaces, the sources, or the state of an account.

import { accountSql, findSharingListings, isTimeZone, stockRule, type Sql } from "@shelfsync/catalog";
import { asRefusal, type Context } from "@shelfsync/context";
import { checkMappings, objectionsTo } from "@shelfsync/onboarding";
import { checkSource } from "@shelfsync/sources";
import { isEqual } from "es-toolkit";

import { changesOf } from "./changes";
import type { Remark } from "./checks";
import { MODES } from "./propose";
import type { SellerProposal } from "./run";
import type { Path } from "./tree";

/** Gives what `work` refuses, and throws a fault of ours. */
export async function refusalsOf(path: Path, work: () => Promise<unknown>): Promise<Remark[]> {
  try {
    await work();
    return [];
  } catch (error) {
    const refusal = asRefusal(error);
    if (!refusal) throw error;
    return [{ path, text: refusal.message }];
  }
}

/** All that would refuse a write, so that a plan says so too. Some call other hosts, so they run before the transaction. */
export async function checkAgainstFacts(
  context: Context,
  sellers: readonly SellerProposal[],
): Promise<Remark[]> {
  const faults: Remark[] = [];
  for (const { tenantId, before, after } of sellers) {
    context.signal.throwIfAborted();
    if (after.timeZone !== before.timeZone && !(await isTimeZone(context.database, after.timeZone)))
      faults.push({
        path: ["sellers", tenantId, "timeZone"],
        text: `${after.timeZone} is not a time zone name such as Europe/Moscow`,
      });
    faults.push(...(await checkSharedStock(context.database, { tenantId, before, after })));
    for (const [account, { mappings }] of Object.entries(after.accounts)) {
      if (isEqual(mappings, before.accounts[account]?.mappings)) continue;
      const path = ["sellers", tenantId, "accounts", account, "mappings"];
      faults.push(...(await refusalsOf(path, () => checkMappings(context, { tenantId, account }, mappings))));
    }
    for (const [id, settings] of Object.entries(after.sources)) {
      if (isEqual(settings, before.sources[id])) continue;
      const path = ["sellers", tenantId, "sources", id];
      faults.push(...(await refusalsOf(path, () => checkSource(context, { tenantId, id }, settings))));
    }
  }
  return faults;
}

const STOCK_FIELDS = ["paused", "stockMode", ...Object.keys(stockRule.shape)];

async function checkSharedStock(sql: Sql, seller: SellerProposal): Promise<Remark[]> {
  const asked = changesOf(seller).flatMap(({ path }) => {
    const [top, account = "", group, offerId = "", field = ""] = path;
    return top === "accounts" && group === "listings" && STOCK_FIELDS.includes(field)
      ? [{ account, offerId, field }]
      : [];
  });
  const sharing = asked.length > 0 ? await findSharingListings(sql, seller.tenantId, asked) : [];
  return sharing.map(({ account, offerId, field }) => ({
    path: ["sellers", seller.tenantId, "accounts", account, "listings", offerId, field],
    text: "this offer shares another's stock, so a pause and stock rules go on that one",
  }));
}

/** Why accounts and listings that the proposal makes live may not be. Each has the path of its mode. */
export async function checkGoingLive(
  sql: Sql,
  { tenantId, before, after }: SellerProposal,
): Promise<Remark[]> {
  const faults: Remark[] = [];
  for (const [account, settings] of Object.entries(after.accounts))
    for (const mode of MODES) {
      const was = before.accounts[account];
      const at = ["sellers", tenantId, "accounts", account];
      const isWhole = settings[mode] === "live" && was?.[mode] !== "live";
      const offerIds = Object.keys(settings.listings).filter(
        (id) =>
          settings[mode] !== "live" &&
          settings.listings[id]?.[mode] === "live" &&
          was?.listings[id]?.[mode] !== "live",
      );
      if (!isWhole && offerIds.length === 0) continue;
      const kind = mode.replace("Mode", "") as "stock" | "price" | "content";
      const objections = await objectionsTo(
        accountSql(sql, { tenantId, account }),
        kind,
        isWhole ? undefined : offerIds,
      );
      const paths = isWhole ? [[...at, mode]] : offerIds.map((id) => [...at, "listings", id, mode]);
      if (objections.length > 0)
        faults.push(
          ...paths.map((path) => ({ path, text: `${account} cannot go live. ${objections.join(" ")}` })),
        );
    }
  return faults;
}
