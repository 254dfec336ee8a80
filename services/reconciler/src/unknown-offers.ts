import { forgetUnseenOffers, saveUnknownOffers } from "@shelfsync/ledger";
import { databaseNow, hasListings } from "@shelfsync/catalog";
import type { AccountDirectory } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

import { recordFindings } from "./findings";

/** Keeps `delivery.unknown_offers` in step with the marketplace, and reports each offer when it first appears, unless it is ignored. */
export async function findUnknownOffers(context: AccountContext, directory: AccountDirectory): Promise<void> {
  const { database, account } = context;
  // Until its first listing an account is still being set up, and every offer would be reported.
  if (!(await hasListings(database, account))) return;
  const startedAt = await databaseNow(database);
  for await (const page of directory.offers()) {
    await recordFindings(context, "offer", async (sql) =>
      (await saveUnknownOffers(sql, account, page)).map(({ offerId, sellerSku }) => ({
        target: offerId,
        sku: sellerSku,
        version: 0,
        value: 0,
        status: "unknown-offer",
        cause: "no-listing",
        message: "The marketplace has an offer with no listing",
      })),
    );
  }
  await forgetUnseenOffers(database, account, startedAt);
}
