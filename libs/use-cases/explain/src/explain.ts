import {
  readHolidayEnds,
  readPriceState,
  readRenames,
  readShares,
  readSkuOverview,
  readStockState,
  skuOverview,
  type SkuKey,
  type Sql,
} from "@shelfsync/catalog";
import {
  orderGateOf,
  readGateSettings,
  readTargetStatuses,
  selectKeptBack,
  type TargetStatus,
} from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";
import { found } from "@shelfsync/runtime";
import { z } from "zod";

import { contentPlans, plan, pricePlans, stockPlans, type Plan } from "./plans";
import { waiting, waitingFor, type GatedStatus } from "./waiting";

const fact = z.object({ value: z.int().nullable(), at: z.date() }).nullable();

const delivery = z.object({
  sent: fact,
  verdict: z
    .object({ status: z.string(), code: z.string().nullable(), message: z.string().nullable() })
    .nullable(),
  confirmed: fact,
  readBack: fact.describe("A null value means that the marketplace said nothing of the offer"),
  waitsFor: waiting.nullable(),
});

export const explanation = skuOverview.extend({ targets: z.array(plan.extend(delivery.shape)) });

/** Desired values are worked out afresh from the catalog, so a change that is still on its way shows too. */
export async function explainSku(sql: Sql, key: SkuKey): Promise<z.infer<typeof explanation>> {
  const { tenantId, sku } = key;
  const newSku = (await readRenames(sql, tenantId, [sku])).get(sku);
  const renamed = newSku === undefined ? "" : `: it was renamed to ${newSku}`;
  const snapshot = await readStockState(sql, [tenantId], [key]);
  const parts = snapshot.products.find((product) => product.sku === sku)?.parts ?? [];
  const overview = found(await readSkuOverview(sql, key, [...parts]), `product ${sku}${renamed}`);

  const holidayEnds = await readHolidayEnds(sql, tenantId);
  const plans = [
    ...stockPlans(key, snapshot, await readShares(sql, [key]), holidayEnds),
    ...pricePlans(sku, await readPriceState(sql, [key])),
    ...contentPlans(overview.listings, snapshot),
  ].sort((a, b) => a.account.localeCompare(b.account));
  const statuses: GatedStatus[] = [];
  for (const row of await readTargetStatuses(sql, tenantId, plans))
    statuses.push({
      ...row,
      holidayUntil: holidayEnds.get(row.account),
      keptBackByOrderGate: await isKeptBack(sql, tenantId, row),
    });
  return { ...overview, targets: plans.map((each) => ({ ...each, ...deliveryOf(each, statuses) })) };
}

async function isKeptBack(sql: Sql, tenantId: string, row: TargetStatus): Promise<boolean> {
  if (row.kind !== "stock" || !row.dirty) return false;
  const gate = orderGateOf(MARKETPLACES[row.marketplace] ?? {}, row.speed, readGateSettings());
  return (await selectKeptBack(sql, { ...row, tenantId }, gate, [row.target])).length > 0;
}

function deliveryOf(desired: Plan, statuses: readonly GatedStatus[]): z.infer<typeof delivery> {
  const { kind, account, target } = desired;
  const row = statuses.find(
    (each) => each.kind === kind && each.account === account && each.target === target,
  );
  if (!row) {
    const waitsFor = { code: "pipeline", message: "The listing is on its way from the catalog" };
    return { sent: null, verdict: null, confirmed: null, readBack: null, waitsFor };
  }
  const upToDate = row.mode === desired.mode && row.value === (desired.value ?? row.value);
  return {
    sent: row.sentAt && { value: row.sentValue, at: row.sentAt },
    verdict: row.status === null ? null : { status: row.status, code: row.code, message: row.message },
    confirmed: row.confirmedAt && { value: row.confirmedValue, at: row.confirmedAt },
    readBack: row.observedAt && { value: row.observedValue, at: row.observedAt },
    waitsFor: waitingFor({ ...row, upToDate }),
  };
}
