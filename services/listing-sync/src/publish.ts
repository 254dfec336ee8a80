// Creates the offers that `catalog.publications` asks for. A new offer has nothing on sale: once it is linked,
// its stock is delivered like any other listing's.

import {
  finishPublication,
  mayWriteContent,
  postponePublication,
  readDuePublication,
  readUnlistedPricing,
  storableText,
  type DuePublication,
} from "@shelfsync/catalog";
import { permittedSend } from "@shelfsync/lanes";
import { addAuditEntries, priceOn, reportEntries, type AuditEntry } from "@shelfsync/ledger";
import {
  VendorError,
  verdictOfFault,
  type HasContent,
  type HasPrices,
  type Problem,
  type Publisher,
} from "@shelfsync/ports";
import { backoffMs } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";
import { assertFence, type AccountContext, type Activity } from "@shelfsync/workers";

export const PUBLISHING = "publishing";

/** For what a change in the catalog can cure at any moment, and costs no call to check. */
const RECHECK_MS = 30_000;
/** So that thousands of waiting requests do not keep the database busy. */
const BETWEEN_PUBLICATIONS_MS = 100;
const ACCEPTED: Problem = {
  code: "pending",
  message: "The marketplace has accepted it, and does not show it yet",
};

export function publishing(
  context: AccountContext,
  link: VendorLink,
  publisher: Publisher,
  marketplace: HasContent & HasPrices,
): Activity {
  const { database, account, fence, log } = context;
  const send = permittedSend(link, () => mayWriteContent(database, account));

  const postpone = (sku: string, { code, message }: Problem, inMs: number, failed = false): Promise<void> =>
    postponePublication(
      database,
      { ...account, sku },
      { code: storableText(code), message: storableText(message), inMs: inMs / account.speed, failed },
    );

  async function audit(
    sku: string,
    entry: Pick<AuditEntry, "target" | "value" | "status" | "vendorCode" | "message">,
  ): Promise<void> {
    const entries = [{ ...entry, sku, action: "publish", version: 0, cause: "publications" }];
    await addAuditEntries(database, account, entries);
    reportEntries(log, account.marketplace, entries);
  }

  async function publish(request: DuePublication): Promise<void> {
    const { sku, content } = request;
    const pricing = await readUnlistedPricing(database, { ...account, sku });
    const price = priceOn(pricing.account, [pricing.listing], marketplace);
    const rendered = marketplace.renderContent(content);
    const problem =
      price.hold ?? ("problem" in rendered ? rendered.problem : await obstacle(context, request));
    if (problem) return postpone(sku, problem, RECHECK_MS);

    const value = price.priceMinor;
    try {
      const offer = await publisher.publish({ sku, content, price }, send);
      if (offer === "pending") {
        await postpone(sku, ACCEPTED, RECHECK_MS);
        return;
      }
      const linked = await database.transaction(async (sql) => {
        await assertFence(sql, fence);
        return finishPublication(sql, { ...account, sku }, { ...offer, priceMinor: value });
      });
      if (!linked)
        throw new VendorError(
          "refused",
          "offer-taken",
          `Offer ${offer.offerId} is linked to another product`,
        );
      await audit(sku, { target: offer.offerId, value, status: "confirmed" });
    } catch (error) {
      if (!(error instanceof VendorError)) throw error;
      const [vendorCode, message] = [storableText(error.code), storableText(error.message)];
      await audit(sku, { target: "", value, status: verdictOfFault(error).status, vendorCode, message });
      await postpone(sku, error, backoffMs(request.failures + 1, 30_000, 3_600_000), true);
    }
  }

  return {
    name: PUBLISHING,
    async step() {
      const request = await readDuePublication(database, account);
      if (request) await publish(request);
      return request ? BETWEEN_PUBLICATIONS_MS : Infinity;
    },
  };
}

async function obstacle(
  { database, account }: AccountContext,
  request: DuePublication,
): Promise<Problem | undefined> {
  if (request.contentMode !== "live" || request.priceMode !== "live")
    return {
      code: "not-live",
      message: "It is ready, and waits for the account's content and prices to be live",
    };
  if (!(await mayWriteContent(database, account)))
    return { code: "switched-off", message: "A control covers the account, or it is detached" };
  return undefined;
}
