// Runs sellers' recorded counts and orders through their present settings and the proposed ones. It writes nothing.
// pages.ts reads, record.ts and scenario.ts make the simulator's input, trials.ts runs it, and report.ts sums up.

import { setImmediate } from "node:timers/promises";

import { readPriceState } from "@shelfsync/catalog";
import { SALES_MEMORY_MS, type AccountOrders } from "@shelfsync/domain";
import { sumBy, uniq } from "es-toolkit";

import type { SellerSettings } from "../file/schema";
import type { Run, SellerProposal } from "../run";
import { accountOrdersFrom } from "./appeal";
import { addMargins, noMargins } from "./margin";
import { overlayAccount, overlayPrices, overlayProduct } from "./overlay";
import { readPages, type Page } from "./pages";
import { readExtent, readOrdersByHour, type Period } from "./queries";
import { groupRecord, type RecordedSale } from "./record";
import { reportOf, type Totals } from "./report";
import { scenarioOf, targetsOf } from "./scenario";
import type { SellerReplay } from "./schema";
import { addTrials, curveOf, NOTHING, runTrials } from "./trials";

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
  const accountOrders = accountOrdersFrom(
    await readOrdersByHour(database, tenantId, period.fromMs - SALES_MEMORY_MS),
  );
  const totals: Totals = {
    trials: { present: NOTHING, proposed: NOTHING, ideal: NOTHING, curve: curveOf(after).map(() => NOTHING) },
    margins: noMargins(),
    orderLines: 0,
    linesElsewhere: 0,
  };
  for await (const page of readPages(database, tenantId, period)) {
    const sales = await inTurns(tradePage(page, seller, period, accountOrders, totals), signal);
    const sold = uniq(sales.map(({ sku }) => sku)).map((sku) => ({ tenantId, sku }));
    const prices = await readPriceState(database, sold);
    addMargins(totals.margins, sales, {
      present: overlayPrices(prices, before),
      proposed: overlayPrices(prices, after),
    });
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
  for (const { products, shelves } of groups) {
    const record = groupRecord(shelves, period);
    const under = (settings: SellerSettings) =>
      scenarioOf(
        record,
        targetsOf(
          products.map((product) => overlayProduct(product, settings)),
          snapshot.tenants.flatMap(({ accounts }) =>
            accounts.map((account) => overlayAccount(account, settings)),
          ),
          settings,
        ),
      );
    const scenarios = { present: under(seller.before), proposed: under(seller.after) };
    totals.trials = addTrials(totals.trials, yield* runTrials(seller, scenarios, accountOrders));
    totals.orderLines += record.sales.length;
    totals.linesElsewhere += scenarios.proposed.events.filter(
      (event) => event.kind === "order" && typeof event.through !== "number",
    ).length;
    sales.push(record.sales);
  }
  return sales.flat();
}

async function inTurns<Result>(steps: Generator<void, Result>, signal: AbortSignal): Promise<Result> {
  for (;;) {
    signal.throwIfAborted();
    for (const endMs = performance.now() + LONGEST_TURN_MS; performance.now() < endMs;) {
      const step = steps.next();
      if (step.done) return step.value;
    }
    await setImmediate();
  }
}
