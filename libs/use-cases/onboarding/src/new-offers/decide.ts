// A person accepts an automatic link, which makes it an ordinary listing, or rejects it, which sends the offer to triage.

import * as catalog from "@shelfsync/catalog";
import { z } from "zod";

export const newOfferDecision = z.strictObject({
  offerId: catalog.code,
  action: z.enum(["accept", "reject"]),
});
type Decision = z.output<typeof newOfferDecision>;

export function decideNewOffers(
  db: catalog.AccountDatabase,
  items: catalog.ParsedItems<Decision>,
): Promise<catalog.Verdicts> {
  return catalog.writeBulk(db.sql, items, ["offerId"], async (sql, decisions) => {
    const tx = catalog.accountSql(sql, db);
    const actions = new Map(decisions.map(({ offerId, action }) => [offerId, action]));
    const listings = await catalog.lockProvisional(tx, [...actions.keys()]);
    const { accept = [], reject = [] } = Object.groupBy(
      listings,
      ({ offerId }) => actions.get(offerId) ?? "",
    );
    await catalog.acceptListings(tx, accept);
    await catalog.removeListings(
      tx,
      reject.map(({ offerId }) => offerId),
    );

    const decided = new Set(listings.map(({ offerId }) => offerId));
    return new Map(
      decisions
        .filter(({ offerId }) => !decided.has(offerId))
        .map((item) => [
          item,
          catalog.rejection("not-found", `Offer ${item.offerId} is not waiting to be accepted.`),
        ]),
    );
  });
}
