import { databaseNow, readPriceState, storableText } from "@shelfsync/catalog";
import {
  floorOf,
  formatMoney,
  ownExtras,
  settleDisplacement,
  showsOurPart,
  showsPrice,
  withOwnExtras,
  type Displacement,
  type ObservedPrice,
} from "@shelfsync/domain";
import type { PriceReader, PriceRules } from "@shelfsync/ports";

import type { PriceDetail } from "../desired/ledger-values";
import { pricingOf } from "../desired/price-records";
import { openPriceMemory, rememberReading } from "../price-memory";
import type { DueRow, LedgerContext } from "../row";
import { saveObservations } from "./save";

interface PriceReading {
  readonly readAt: Date;
  /** A target that the marketplace says nothing of is left out. */
  readonly shown: ReadonlyMap<string, ObservedPrice>;
  /** The targets that show our price, with all of the seller's figures that they can. */
  readonly agreeing: ReadonlySet<string>;
  /** What the reading tells of the seller's displaced figures. */
  readonly displacements: ReadonlyMap<string, Displacement | undefined>;
}

/** Reads what these rows' targets show, and which of the marketplace's promotions explain a difference. */
export async function readPrices(
  context: LedgerContext,
  reader: PriceReader,
  rules: PriceRules,
  rows: readonly DueRow[],
): Promise<PriceReading> {
  const readAt = await databaseNow(context.database);
  const targets = rows.map(({ target }) => target);
  const shown = new Map<string, ObservedPrice>(await reader.read(targets));
  await markPromoted(context, reader, rows, shown, readAt);
  const remembered = await openPriceMemory(context.database, context.account).recall(targets);
  const agreeing = new Set<string>();
  const displacements = new Map<string, Displacement | undefined>();
  for (const { target, detail } of rows) {
    const [wanted, live, before] = [detail as PriceDetail, shown.get(target), remembered.get(target)];
    if (!live) continue;
    // A discount that the marketplace's promotion set is not the seller's.
    const unpromoted = live.marketplacePromotion && rules.beforePromotion?.(live, wanted);
    const own = unpromoted ? (before?.own ?? unpromoted) : ownExtras(live, before);
    shown.set(target, withOwnExtras(live, own));
    if (!live.mixed && showsPrice(rules.keep, live, wanted, own)) agreeing.add(target);
    if (unpromoted || (before && agreeing.has(target)))
      displacements.set(target, settleDisplacement(rules.keep, wanted, live, own));
  }
  return { readAt, shown, agreeing, displacements };
}

async function markPromoted(
  context: LedgerContext,
  reader: PriceReader,
  rows: readonly DueRow[],
  shown: Map<string, ObservedPrice>,
  readAt: Date,
): Promise<void> {
  const differences = rows.flatMap(({ target, sku, detail }) => {
    const [wanted, live] = [detail as PriceDetail, shown.get(target)];
    return live && !showsOurPart(live, wanted) ? [{ target, sku, wanted, shown: live }] : [];
  });
  if (!reader.promoted || differences.length === 0) return;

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
}

export async function savePriceReading(
  { database, account }: LedgerContext,
  rows: readonly DueRow[],
  { readAt, shown, agreeing, displacements }: PriceReading,
): Promise<void> {
  const observations = rows.map(({ target, value }) => ({
    target,
    value: shown.get(target)?.priceMinor ?? null,
    detail: shown.get(target) ?? null,
    standsFor: agreeing.has(target) ? value : undefined,
  }));
  await rememberReading(database, account, displacements, readAt);
  await saveObservations(database, { ...account, kind: "price" }, observations, readAt);
}

/** By target: the highest floor among the listings that share it. */
async function readFloors(
  { database, account: { tenantId, account } }: LedgerContext,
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
