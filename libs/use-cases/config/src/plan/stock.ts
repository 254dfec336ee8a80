// The stock half of a plan.

import { databaseNow, readStockState, type CatalogSnapshot, type Sql } from "@shelfsync/catalog";
import { selectEverWritten, skuRecords, stockValue, type SkuRecords } from "@shelfsync/ledger";
import { uniq } from "es-toolkit";

import type { SellerSettings } from "../file/schema";
import type { Run, SellerProposal } from "../run";
import { child } from "../tree";
import { byAccount, Moves } from "./moves";
import { offerWith, stockAccountWith } from "./overlay";
import { readSwitchedOff } from "./queries";
import type { AccountEffect } from "./schema";
import { scopeOf, settingsOf, type Pass } from "./scope";
import { stockSendSeconds } from "./send-time";

type StockRecord = SkuRecords["stock"][number];

interface Change {
  /** Undefined at a new location. */
  readonly was: StockRecord | undefined;
  readonly next: StockRecord;
}

class StockMoves extends Moves {
  zeroed = 0;
  zeroWrites = 0;
}

export async function stockPass(run: Run, seller: SellerProposal): Promise<Pass<AccountEffect["stock"]>> {
  const { database } = run;
  const { tenantId, before, after } = seller;
  const nowMs = (await databaseNow(database)).getTime();
  const isAway = ({ holidays }: SellerSettings): boolean =>
    holidays.some(({ startsAt, endsAt }) => Date.parse(startsAt) <= nowMs && nowMs < Date.parse(endsAt));
  const holidayTurns = isAway(before) !== isAway(after);
  const switchedOff = holidayTurns ? await readSwitchedOff(database, tenantId) : undefined;
  const scope = await scopeOf(database, seller, "stock", holidayTurns);
  const tallyOf = byAccount((account) => new StockMoves({ kind: "stock", tenantId, account }));

  const proposed = ({ tenants, products }: CatalogSnapshot): CatalogSnapshot => ({
    tenants: tenants.map((tenant) => ({
      ...tenant,
      accounts: tenant.accounts.map((state) => {
        const offSale = switchedOff ? switchedOff.has(state.account) || isAway(after) : state.offSale;
        return stockAccountWith(state, settingsOf(after, state.account), offSale);
      }),
    })),
    products: products.map((product) => ({
      ...product,
      offers: product.offers.map((offer) =>
        offerWith(offer, child(child(after.accounts, offer.account)?.listings, offer.offerId)),
      ),
    })),
  });

  return {
    scope,
    async add(skus) {
      const changes = skus.map((sku) => ({ tenantId, sku, cause: "accounts", changedAtMs: nowMs }));
      const read = await readStockState(database, [tenantId], changes);
      const asked = new Set(skus);
      const present: CatalogSnapshot = {
        tenants: read.tenants.map((tenant) => ({
          ...tenant,
          accounts: tenant.accounts.filter(({ account }) => scope.accounts.has(account)),
        })),
        // A bundle comes along with each of its parts, and counts in its own chunk.
        products: read.products.filter(({ sku }) => asked.has(sku)),
      };
      const future = proposed(present);
      const recordsOf = (snapshot: CatalogSnapshot) =>
        Map.groupBy(skuRecords(snapshot, changes).stock, ({ account }) => account);
      const formerly = recordsOf(present);
      for (const [account, records] of recordsOf(future)) {
        const former = new Map(formerly.get(account)?.map((record) => [record.target, record]));
        const pairs = records.map((record) => {
          const was = former.get(record.target);
          return { was, next: keptLive(was, record, future) };
        });
        await count(database, tallyOf(account), pairs);
      }
    },
    hasEffect: (account) => tallyOf(account).moved + tallyOf(account).writes > 0,
    async effect(account, listings) {
      const [tally, settings] = [tallyOf(account), settingsOf(after, account)];
      const mappings = [...settingsOf(before, account).mappings, ...settings.mappings];
      return {
        mode: settings.stockMode,
        targets: listings * uniq(mappings.map(({ location }) => location)).length,
        ...(await tally.totals(database, settings)),
        zeroed: tally.zeroed,
        sendSeconds: await stockSendSeconds(run, tally.lane, tally.writes, tally.zeroWrites),
      };
    },
  };
}

/** An offer that loses its figure is left alone, unless it shows one of ours. The fold then keeps it live, at zero. */
function keptLive(was: StockRecord | undefined, next: StockRecord, state: CatalogSnapshot): StockRecord {
  if (next.reason !== "no-figure" || !isLive(was) || was.quantity === 0) return next;
  const isIts = ({ account }: { account: string }): boolean => account === next.account;
  const offers = state.products.find(({ sku }) => sku === next.sku)?.offers;
  const mode =
    offers?.find((offer) => isIts(offer) && offer.offerId === next.offerId)?.stockMode ??
    state.tenants[0]?.accounts.find(isIts)?.stockMode;
  return mode === "live" ? { ...next, mode } : next;
}

const isLive = (record: StockRecord | undefined): record is StockRecord & { mode: "live" } =>
  record?.mode === "live" && !record.retired;

const figureOf = (record: StockRecord | undefined): number | null =>
  !record || record.retired || record.mode === "unmanaged" ? null : record.quantity;

async function count(sql: Sql, tally: StockMoves, changes: readonly Change[]): Promise<void> {
  const [written, retiring]: [StockRecord[], string[]] = [[], []];
  for (const { was, next } of changes) {
    const from = figureOf(was);
    const endsAtZero = next.retired && from !== null && next.mode !== "unmanaged";
    const to = endsAtZero ? 0 : figureOf(next);
    if (from !== to) {
      tally.add({ sku: next.sku, offerId: next.offerId, from, to }, Math.abs((to ?? 0) - (from ?? 0)));
      if (to === 0 && from !== null) tally.zeroed += 1;
    }
    if (next.mode !== "live") continue;
    if (!next.retired && (from !== to || !isLive(was))) written.push(next);
    else if (next.retired && was?.retired === false) retiring.push(next.target);
  }
  const lastZeros = (await selectEverWritten(sql, tally.lane, retiring)).size;
  tally.writes += written.length + lastZeros;
  tally.zeroWrites += written.filter(({ quantity }) => quantity === 0).length + lastZeros;
  await tellBreaker(sql, tally, changes, written);
}

async function tellBreaker(
  sql: Sql,
  { breaker }: StockMoves,
  changes: readonly Change[],
  written: readonly StockRecord[],
): Promise<void> {
  const listings = (counts: (change: Change) => boolean): number =>
    new Set(changes.filter(counts).map(({ next }) => next.offerId)).size;
  const isStocked = (record: StockRecord | undefined): boolean => isLive(record) && record.available > 0;
  breaker.gained.liveListings += listings(({ next }) => isLive(next)) - listings(({ was }) => isLive(was));
  breaker.gained.stockedListings +=
    listings(({ was, next }) => isStocked(next) && (isStocked(was) || !isLive(was))) -
    listings(({ was }) => isStocked(was));

  // A figure that only a rule has moved is judged if it is zero, and no other, so the rest need no look-up.
  const available = new Map(changes.map(({ was }) => [was?.target, was?.available]));
  const judged = written.filter(
    (next) => next.quantity === 0 || next.available !== available.get(next.target),
  );
  await breaker.add(
    sql,
    judged.map((record) => ({ ...record, value: record.quantity, stage: stockValue(record).stage })),
  );
}
