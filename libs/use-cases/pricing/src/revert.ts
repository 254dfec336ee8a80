import {
  readAffectedListings,
  readLinesSoldSince,
  readPriceChanges,
  readPriceState,
  revertPriceChange,
  soldLine,
  type Database,
} from "@shelfsync/catalog";
import { approveRestored, priceTargets } from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

export const revertOutcome = z.object({
  reverted: z.int(),
  skipped: z.int().describe("Rows where all that the change moved was edited since, or reverted before"),
  orders: z.array(soldLine),
});

/** The restored prices are approved in the same transaction, or the guards would hold the way back as a wild step. */
export function revertPrices(
  database: Database,
  tenantId: string,
  change: string,
): Promise<z.infer<typeof revertOutcome>> {
  return database.transaction(async (sql) => {
    const [listed] = await readPriceChanges(sql, tenantId, change);
    if (!listed) throw new InputError(`${change} changed none of ${tenantId}'s prices.`);
    const listings = await readAffectedListings(sql, tenantId, change);
    const skus = [...new Set(listings.map(({ sku }) => sku))].map((sku) => ({ tenantId, sku }));
    const readPrices = async () => priceTargets(await readPriceState(sql, skus), MARKETPLACES);

    const before = await readPrices();
    const reverted = await revertPriceChange(sql, tenantId, change);
    await approveRestored(sql, { tenantId, change }, { before, after: await readPrices() });
    const orders = await readLinesSoldSince(sql, tenantId, listings, listed.at);
    return { reverted, skipped: listed.rows - reverted, orders };
  });
}
