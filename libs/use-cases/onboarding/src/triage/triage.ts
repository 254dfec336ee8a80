// A person decides on each offer that a pull could not link: link it, create a product from it, or ignore it.

import * as catalog from "@shelfsync/catalog";
import type { AccountDatabase, AccountSql } from "@shelfsync/catalog";
import { z } from "zod";

import { enqueueJob } from "../jobs/queries";
import { jobAlarm } from "../jobs/runner";
import { differingPackSize, type Link } from "../pull/match";
import { linkFurtherStores, linkOffers } from "../pull/queries";
import { ignoreOffers, lockForDecisions, markForCreation, refuseItem, type DecisionFacts } from "./queries";

const offerId = z.string().min(1).max(500);
export const decision = z.discriminatedUnion("action", [
  z.strictObject({
    offerId,
    action: z.literal("link"),
    sku: catalog.code,
    quantity: z
      .int()
      .min(1)
      .max(10_000)
      .optional()
      .describe(
        "The units of `sku` that one sale takes. Above 1, the offer is linked to a bundle of them. Needed if it looks like a multipack",
      ),
  }),
  z.strictObject({
    offerId,
    action: z.literal("create"),
    sku: catalog.code.optional().describe("By default the offer's `sellerSku`"),
  }),
  z.strictObject({ offerId, action: z.literal("ignore") }),
]);
type Decision = z.output<typeof decision>;

export async function decideOffers(
  db: AccountDatabase,
  items: readonly z.ZodSafeParseResult<Decision>[],
): ReturnType<typeof catalog.writeBulk> {
  const reply = await catalog.writeBulk(db.sql, items, ["offerId"], (sql, some) =>
    apply(catalog.accountSql(sql, db), some),
  );
  jobAlarm.ring();
  return reply;
}

async function apply(tx: AccountSql, decisions: readonly Decision[]): Promise<void> {
  const locked = await lockForDecisions(tx, decisions);
  const objection = locked.map(objectionTo).find(Boolean);
  if (objection) await refuseItem(tx, objection);

  const links: Link[] = [];
  for (const { decision, offer } of locked) {
    if (decision.action !== "link" || !offer) continue;
    const { offerId, sku, quantity = 1 } = decision;
    // An offer that sells several units of a product is linked to a bundle of them.
    const sold = quantity === 1 ? sku : await catalog.findOrAddMultipack(tx, sku, quantity, offer);
    const noSku = `No SKU is free for a bundle of ${quantity} × ${sku}. Make the bundle, and link the offer to it.`;
    if (sold === undefined) await refuseItem(tx, noSku);
    else links.push({ offerId, sku: sold });
  }
  await linkOffers(tx, links);
  await linkFurtherStores(tx, links);

  const { ignore, create } = Object.groupBy(decisions, ({ action }) => action);
  if (ignore) await ignoreOffers(tx, ignore);
  if (create) {
    await enqueueJob(tx, "creation");
    await markForCreation(tx, create);
  }
}

function objectionTo(facts: DecisionFacts & { decision: Decision }): string | undefined {
  const { decision, offer, product, hasUsableId, hasMappings } = facts;
  if (!offer) return `Offer ${decision.offerId} is not in triage.`;
  if (decision.action === "ignore") return undefined;
  if (!hasUsableId) return "A listing cannot have this offer's id.";
  if (decision.action === "create") {
    if (product) return `The product ${product.sku} exists. Link to it, or give another SKU.`;
    return hasMappings ? undefined : "Map a warehouse first, as the offer's stock goes there.";
  }
  if (!product) return `No product has the SKU ${decision.sku}.`;
  if (product.sku !== decision.sku) return `${decision.sku} was renamed to ${product.sku}.`;
  const size = differingPackSize(offer, product);
  if (size === undefined || decision.quantity !== undefined) return undefined;
  return (
    `Offer ${decision.offerId} looks like ${size === "unclear" ? "a multipack" : `a pack of ${size}`}, and ${product.sku} does not. ` +
    `Give the quantity of ${product.sku} that one sale takes, even if it is 1.`
  );
}
