import { databaseNow, readPriceState } from "@shelfsync/catalog";
import { floorOf, formatMoney, isSamePrice, type ObservedPrice } from "@shelfsync/domain";
import type { PriceReader } from "@shelfsync/ports";

import type { AccountContext } from "./account-workers";
import type { PriceDetail } from "./desired/ledger-values";
import { pricingOf } from "./desired/price-records";
import { saveObservations } from "./ledger/observe";
import type { DueRow } from "./ledger/row";
import { storableText } from "./storable-text";

export interface PriceReading {
  readonly readAt: Date;
  /** A target that the marketplace says nothing of is left out. */
  readonly shown: ReadonlyMap<string, ObservedPrice>;
}

/** Reads what these rows' targets show, and which of the marketplace's promotions explain a difference. */
export async function readPrices(
  context: AccountContext,
  reader: PriceReader,
  rows: readonly DueRow[],
): Promise<PriceReading> {
  const readAt = await databaseNow(context.database);
  const shown = new Map<string, ObservedPrice>(await reader.read(rows.map(({ target }) => target)));
  const differences = rows.flatMap(({ target, sku, detail }) => {
    const [wanted, live] = [detail as PriceDetail, shown.get(target)];
    return live && !isSamePrice(live, wanted) ? [{ target, sku, wanted, shown: live }] : [];
  });
  if (!reader.promoted || differences.length === 0) return { readAt, shown };

  const promotions = await reader.promoted(differences, readAt);
  const floors = await readFloors(
    context,
    differences.filter(({ target }) => promotions.has(target)),
  );
  for (const { target, shown: live } of differences) {
    const [name, floorMinor = 0] = [promotions.get(target), floors.get(target)];
    if (name === undefined) continue;
    const money = (amountMinor: number): string => formatMoney(amountMinor, live.currency);
    const message = `The promotion "${storableText(name)}" sells it for ${money(live.priceMinor)}, under its floor of ${money(floorMinor)}`;
    const underFloor = live.priceMinor < floorMinor ? { floorMinor, message } : undefined;
    shown.set(target, { ...live, marketplacePromotion: { name: storableText(name), underFloor } });
  }
  return { readAt, shown };
}

export function savePriceReading(
  { database, account }: AccountContext,
  rows: readonly DueRow[],
  { readAt, shown }: PriceReading,
): Promise<void> {
  const observations = rows.map(({ target }) => ({
    target,
    value: shown.get(target)?.priceMinor ?? null,
    detail: shown.get(target) ?? null,
  }));
  return saveObservations(database, { ...account, kind: "price" }, observations, readAt);
}

/** By target: the highest floor among the listings that share it. */
async function readFloors(
  { database, account: { tenantId, account } }: AccountContext,
  rows: readonly { sku: string }[],
): Promise<Map<string, number>> {
  const state = await readPriceState(
    database,
    rows.map(({ sku }) => ({ tenantId, sku })),
  );
  const priced = state.accounts.find((each) => each.account === account);
  if (!priced) return new Map();
  return new Map(
    state.targets
      .filter((each) => each.account === account)
      .map(({ target, listings }) => [
        target,
        Math.max(0, ...listings.map((listing) => floorOf(listing, pricingOf(priced)))),
      ]),
  );
}
