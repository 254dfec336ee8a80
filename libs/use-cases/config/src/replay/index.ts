// Runs sellers' recorded counts and orders through their present settings and the proposed ones. It writes nothing.
// pages.ts reads, record.ts and scenario.ts make the simulator's input, trials.ts runs it, and report.ts sums up.

import { setImmediate } from "node:timers/promises";

import { readPriceState, type ProductState } from "@shelfsync/catalog";
import type { AccountOrders } from "@shelfsync/domain";
import { sumBy, uniq } from "es-toolkit";

import type { SellerSettings } from "../file/schema";
import type { Run, SellerProposal } from "../run";
import { accountOrdersFrom } from "./appeal";
import { addMargins } from "./margin";
import { readPages, type Page } from "./pages";
import { readExtent, readOrdersByHour, type Period } from "./queries";
import { groupRecord, type RecordedSale } from "./record";
import { reportOf } from "./report";
import { scenarioOf, targetsOf, type ReplayedTarget } from "./scenario";
import type { SellerReplay } from "./schema";
import { accountsUnder, pricesUnder, productsUnder, readOtherRates } from "./sides";
import { noTotals, type Totals } from "./totals";
import { addTrials, runTrials } from "./trials";

/** The same process takes sellers' stock. */
const LONGEST_TURN_MS = 4;

export async function replaySellers(
  run: Run,
  sellers: readonly SellerProposal[],
  days: number,
): Promise<SellerReplay[]> {
  const extents = [];
  for (const seller of sellers)
    extents.push({ seller, ...(await readExtent(run.database, seller.tenantId)) });
  const total = sumBy(extents, ({ products }) => products);
  let done = 0;
  const replays: SellerReplay[] = [];
  for (const { seller, oldestMs, nowMs } of extents) {
    const period = { fromMs: Math.max(nowMs - days * 86_400_000, oldestMs ?? nowMs), untilMs: nowMs };
    const totals = await replaySeller(run, seller, period, (products) => {
      done = Math.min(total, done + products);
      run.onProgress(done, total);
    });
    replays.push(reportOf(seller, period, days, totals));
  }
  return replays;
}

async function replaySeller(
  { database, signal }: Run,
  seller: SellerProposal,
  period: Period,
  onPage: (products: number) => void,
): Promise<Totals> {
  const { tenantId, before, after } = seller;
  const accountOrders = accountOrdersFrom(await readOrdersByHour(database, tenantId, period));
  const otherRates = await readOtherRates(database, seller);
  const totals = noTotals(after);
  for await (const page of readPages(database, tenantId, period)) {
    const sales = await inTurns(tradePage(page, seller, period, accountOrders, totals), signal);
    const sold = uniq(sales.map(({ sku }) => sku)).map((sku) => ({ tenantId, sku }));
    const prices = await readPriceState(database, sold);
    const sides = {
      present: pricesUnder(before, prices, otherRates),
      proposed: pricesUnder(after, prices, otherRates),
    };
    await inTurns(addMargins(totals.margins, sales, sides), signal);
    onPage(page.snapshot.products.length);
  }
  return totals;
}

/** Adds the page to the totals, and gives its sales. */
function* tradePage(
  { snapshot, groups }: Page,
  seller: SellerProposal,
  period: Period,
  accountOrders: AccountOrders,
  totals: Totals,
): Generator<void, RecordedSale[]> {
  const sales: (readonly RecordedSale[])[] = [];
  const accounts = snapshot.tenants.flatMap((tenant) => tenant.accounts);
  const targetsUnder = (
    settings: SellerSettings,
  ): ((products: readonly ProductState[]) => ReplayedTarget[]) => {
    const own = accountsUnder(settings, accounts);
    return (products) => targetsOf(productsUnder(settings, products), own, settings);
  };
  const [present, proposed] = [targetsUnder(seller.before), targetsUnder(seller.after)];
  for (const { products, shelves } of groups) {
    const record = groupRecord(shelves, period);
    const scenarios = {
      present: scenarioOf(record, present(products)),
      proposed: scenarioOf(record, proposed(products)),
    };
    totals.trials = addTrials(totals.trials, yield* runTrials(seller, scenarios, accountOrders));
    totals.orderLines += record.sales.length;
    totals.linesElsewhere += scenarios.proposed.events.filter(
      (event) => event.kind === "order" && typeof event.through !== "number",
    ).length;
    totals.linesWithoutFigure += record.earlierSales.filter(
      (sale) => sale.placedAtMs >= period.fromMs,
    ).length;
    sales.push(record.sales);
  }
  return sales.flat();
}

async function inTurns<Result>(steps: Generator<void, Result>, signal: AbortSignal): Promise<Result> {
  for (;;) {
    await setImmediate();
    signal.throwIfAborted();
    for (const endMs = performance.now() + LONGEST_TURN_MS; performance.now() < endMs;) {
      const step = steps.next();
      if (step.done) return step.value;
    }
  }
}
