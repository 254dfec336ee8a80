// Makes a mistaken change of price, or reverts it. The journal says what a revert should restore, not the API's reply.
import { HALFWAY_MINOR } from "../plan/price-slips.ts";
import type { PriceSlip } from "../plan/task.ts";
import type { Round } from "./round.ts";

export async function performPriceSlip(
  { rig, journal }: Round,
  tenant: string,
  { kind, sku, value, change }: PriceSlip,
  timeoutMs: number,
): Promise<void> {
  const begunMs = Date.now();
  if (kind === "misprice") {
    await rig.database.rows(
      `UPDATE catalog.products SET list_price_minor = $3 FROM set_config('shelfsync.change_id', $4, true)
       WHERE (tenant_id, sku) = ($1, $2)`,
      [tenant, sku, value, change],
    );
    journal.prices.push({ sku, value, begunMs, doneMs: Date.now() });
    return;
  }

  const [before, latest] = journal.prices.filter((entry) => entry.sku === sku).slice(-2);
  const restoredMinor = latest?.value === value ? before?.value : undefined;
  const isLostInRestore = await rig.database.isEmpty(
    "SELECT FROM catalog.history WHERE (tenant_id, sku, change_id) = ($1, $2, $3)",
    [tenant, sku, change],
  );
  if (isLostInRestore || restoredMinor === HALFWAY_MINOR) return;
  // Also where the price has been edited since, which the revert must then leave alone.
  await rig.api("POST", `/tenants/${tenant}/price-changes/${change}/revert`, undefined, timeoutMs);
  if (restoredMinor !== undefined)
    journal.prices.push({ sku, value: restoredMinor, isRevert: true, begunMs, doneMs: Date.now() });
}
