import {
  readAffectedListings,
  readLinesSoldSince,
  readPriceChanges,
  readPriceState,
  revertPriceChange,
  soldLine,
  type Database,
  type SkuKey,
  type Sql,
} from "@shelfsync/catalog";
import { approveRestored, priceTargets, type PricedTarget } from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";
import { InputError } from "@shelfsync/runtime";
import { chunk, uniqBy } from "es-toolkit";
import { z } from "zod";

/** Other requests get their turn between two reads, the kill switch among them (G11). */
const SKUS_PER_READ = 500;

export const revertOutcome = z.object({
  reverted: z.int(),
  skipped: z.int().describe("Rows where all that the change moved was edited since, or reverted before"),
  orders: z.array(soldLine),
});

type Outcome = z.infer<typeof revertOutcome>;

export function revertPrices(database: Database, tenantId: string, change: string): Promise<Outcome> {
  return database.transaction(async (sql) => {
    const [listed] = await readPriceChanges(sql, tenantId, change);
    if (!listed) throw new InputError(`${change} changed none of ${tenantId}'s prices.`);
    let reverted = 0;
    const orders = await restoringPrices(sql, tenantId, change, async () => {
      reverted = await revertPriceChange(sql, tenantId, change);
    });
    return { reverted, skipped: listed.rows - reverted, orders };
  });
}

/**
 * Runs `undo`, and gives the orders taken at the change's prices. The restored prices are approved in the same
 * transaction, or the guards would hold the way back as a wild step.
 */
export async function restoringPrices(
  transaction: Sql,
  tenantId: string,
  change: string,
  undo: () => Promise<void>,
): Promise<Outcome["orders"]> {
  const [listed] = await readPriceChanges(transaction, tenantId, change);
  const listings = await readAffectedListings(transaction, tenantId, change);
  const skus = [...new Set(listings.map(({ sku }) => sku))].map((sku) => ({ tenantId, sku }));
  const batches = chunk(skus, SKUS_PER_READ);
  const readPrices = async (batch: SkuKey[]): Promise<PricedTarget[]> =>
    priceTargets(await readPriceState(transaction, batch), MARKETPLACES);

  const before: PricedTarget[][] = [];
  for (const batch of batches) before.push(await readPrices(batch));
  await undo();
  const after: PricedTarget[][] = [];
  for (const batch of batches) after.push(await readPrices(batch));
  await approveRestored(
    transaction,
    { tenantId, change },
    { before: before.flat(), after: uniqBy(after.flat(), ({ account, target }) => `${account}/${target}`) },
  );
  return listed ? readLinesSoldSince(transaction, tenantId, listings, listed.at) : [];
}
