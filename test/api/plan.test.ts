// A plan against what applying then does: the bridge's records, the fold, the guards and the breaker, on real Postgres.
import fc from "fast-check";

import { planEffects } from "../../libs/use-cases/config/src/plan";
import { sandbox } from "../support/sandbox";
import { ACCOUNTS, ALL_SKUS, planCase } from "./plan/cases";
import { addSeller, context } from "./plan/seller";

const credentials = {};
beforeAll(async () => {
  for (const marketplace of ACCOUNTS) {
    const name = `plan-${crypto.randomUUID()}`;
    credentials[marketplace] = (await sandbox("POST", "accounts", { marketplace, name })).credentials;
  }
});

const isOurs = (record) => record !== undefined && record.mode !== "unmanaged" && !record.retired;
const countOf = (items, test) => items.filter(test).length;
const labelOf = ({ sku, from, to }) => `${sku} ${from} ${to}`;

/** Each of the account's records, with the one before it, its ledger row, and that row before. */
function pairsOf(kind, account, before, after) {
  const find = (all, { target }) =>
    all.find((each) => each.account === account && each.target === target && (each.kind ?? kind) === kind);
  return after[kind]
    .filter((next) => next.account === account)
    .map((next) => ({
      next,
      was: find(before[kind], next),
      owed: find(after.owed, next),
      wasOwed: find(before.owed, next),
      listings: find(after.listings, next)?.listings,
    }));
}

function commonTotals(pairs, moves) {
  const compared = moves.filter(({ from, to }) => from !== null && to !== null);
  const breakerHolds = countOf(pairs, ({ owed }) => owed?.code === "mass-change");
  return {
    moved: moves.length,
    raised: countOf(compared, ({ from, to }) => to > from),
    lowered: countOf(compared, ({ from, to }) => to < from),
    writes: countOf(pairs, ({ owed }) => owed?.stage === "send") + breakerHolds,
    breakerHolds,
  };
}

function stockOutcome(pairs) {
  const moves = pairs.flatMap(({ was, next, owed }) => {
    const from = isOurs(was) ? was.quantity : null;
    const getsLastZero = from !== null && (next.retired ? next.mode !== "unmanaged" : owed !== undefined);
    const to = isOurs(next) ? next.quantity : getsLastZero ? 0 : null;
    return from === to ? [] : [{ sku: next.sku, from, to, size: Math.abs(to - from) }];
  });
  const zeroed = countOf(moves, ({ from, to }) => from > 0 && to === 0);
  return { moves, totals: { ...commonTotals(pairs, moves), zeroed } };
}

function priceOutcome(pairs) {
  const priceOf = (record) => (isOurs(record) && record.priceMinor) || null;
  const wholeOf = (record) =>
    priceOf(record) && `${record.priceMinor} ${record.crossedOutMinor} ${record.currency}`;
  const moves = pairs
    .filter(({ was, next }) => wholeOf(was) !== wholeOf(next))
    .map(({ was, next, listings }) => {
      const [from, to] = [was.currency === next.currency ? priceOf(was) : null, priceOf(next)];
      const costs = listings.map(({ costMinor }) => (next.currency === "EUR" ? costMinor / 80 : costMinor));
      const size = from === null ? 0 : Math.abs((100 * (to - from)) / from);
      return {
        sku: next.sku,
        from,
        to,
        size,
        isUnderCost: to !== null && next.currency !== "USD" && to < Math.max(...costs),
      };
    });
  const held = {};
  for (const { was, next, owed, wasOwed } of pairs) {
    const [code, former] =
      next.mode === "live"
        ? [owed?.code, wasOwed?.code]
        : [next, was].map((each) => isOurs(each) && each.hold?.code);
    if (code && code !== former && code !== "mass-change") held[code] = (held[code] ?? 0) + 1;
  }
  const { raised, lowered, ...common } = commonTotals(pairs, moves);
  const underCost = countOf(moves, ({ isUnderCost }) => isUnderCost);
  return { moves, totals: { ...common, raised, lowered, inHistogram: raised + lowered, held, underCost } };
}

const NOTHING = { moved: 0, raised: 0, lowered: 0, writes: 0, breakerHolds: 0, largest: [] };

function expectLargest(largest, moves) {
  const ranked = moves.filter(({ from, to }) => from !== to).sort((a, b) => b.size - a.size);
  const sizes = new Map(ranked.map((move) => [labelOf(move), move.size]));
  expect(largest.map((move) => sizes.get(labelOf(move)))).toEqual(
    ranked.slice(0, 10).map(({ size }) => size),
  );
}

test("a plan's counts, moves and holds are what applying the file then brings about", async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(planCase, async ({ products, settings, file, listingsPerChunk }) => {
      const seller = await addSeller(products, credentials);
      await seller.apply(await seller.propose(settings));
      const before = await seller.publish("products");
      await seller.confirm();
      before.owed = await seller.owed();

      const proposal = await seller.propose(file);
      const effects = await planEffects(context, [proposal], listingsPerChunk);
      const after = await seller.publish(await seller.apply(proposal));
      await seller.runBreaker();
      after.owed = await seller.owed();

      for (const account of ACCOUNTS) {
        const {
          stock = { ...NOTHING, zeroed: 0 },
          prices = { ...NOTHING, histogram: [], held: [], underCost: { count: 0 } },
        } = effects.find((effect) => effect.account === account) ?? {};
        const ofStock = stockOutcome(pairsOf("stock", account, before, after));
        const ofPrices = priceOutcome(pairsOf("price", account, before, after));
        const { held, ...priceTotals } = ofPrices.totals;
        expect({ account, ...stock }).toMatchObject({ account, ...ofStock.totals });
        expect({
          account,
          ...prices,
          inHistogram: prices.histogram.reduce((sum, { count }) => sum + count, 0),
          underCost: prices.underCost.count,
        }).toMatchObject({ account, ...priceTotals });
        expect(Object.fromEntries(prices.held.map(({ code, count }) => [code, count]))).toEqual(held);
        expectLargest(stock.largest, ofStock.moves);
        expectLargest(prices.largest, ofPrices.moves);

        for (const [kind, counts] of Object.entries({ stock: ofStock.totals, price: priceTotals, held }))
          for (const [name, count] of Object.entries(counts)) if (count > 0) seen.add(`${kind} ${name}`);
      }
    }),
    { seed: 18, numRuns: 30, endOnFailure: true, unbiased: true },
  );
  expect([...seen]).toEqual(
    expect.arrayContaining([
      ...["stock raised", "stock zeroed", "stock breakerHolds", "price underCost", "price breakerHolds"],
      ...["held below-floor", "held step-too-large", "held no-exchange-rate", "held wrong-currency"],
    ]),
  );
});

test("a plan reads only what a change can touch, reports each chunk, and stops when its caller has gone", async () => {
  const products = Object.fromEntries(
    ALL_SKUS.map((sku) => [sku, { listPriceMinor: 1000_00, tags: sku < "B" ? ["red"] : [] }]),
  );
  const seller = await addSeller(products, credentials);
  const progressOf = async (ozon, stopsAt = Infinity) => {
    const [steps, caller] = [[], new AbortController()];
    const onProgress = (done, total) => steps.push(`${done}/${total}`) >= stopsAt && caller.abort();
    const run = { ...context, signal: caller.signal, onProgress };
    await planEffects(run, [await seller.propose({ accounts: { ozon } })], 8).catch(({ name }) =>
      steps.push(name),
    );
    return steps;
  };
  expect(await progressOf({ settleTimeSeconds: 5 })).toEqual([]);
  expect(await progressOf({ listings: { C: { paused: true } } })).toEqual(["1/1"]);
  expect(await progressOf({ tags: { red: { markupPercent: 5 } } })).toEqual(["2/2"]);
  expect(await progressOf({ stockBuffer: 1 })).toEqual(["4/10", "8/10", "10/10"]);
  expect(await progressOf({ stockBuffer: 1 }, 1)).toEqual(["4/10", "AbortError"]);
});
