// The time from a sale to each other marketplace's write, at real speed and with default settings. Each seller is on all five
// marketplaces that have orders, and half of the sellers have notifications on. A sale either takes one unit, so that its writes
// wait at the order gate, or sells out. The target is a median under 2 seconds with notifications, where a marketplace has them.
// A write that has not come by the end counts as slower than all others, and a percentile that falls on one is null.
// Amazon's messages go through a stand-in for SQS, which adds no delay of its own.

import { setTimeout as delay } from "node:timers/promises";

import { shuffled } from "./support/changes.ts";
import { startQueueStandIn } from "./support/queue-stand-in.ts";
import { seeded } from "./support/random.ts";
import {
  addSellers,
  goLive,
  insertListings,
  listingOf,
  ON_HAND,
  PRICE_MINOR,
  skuOf,
  staggerPasses,
  withoutTriggers,
} from "./support/sellers.ts";
import { withStack } from "./support/stack.ts";
import { percentile } from "./support/stats.ts";

const MARKETPLACES = ["ozon", "wildberries", "yandex-market", "bol", "amazon"];
const QUANTITIES = { falls: 1, sellOuts: ON_HAND };
const LISTINGS = 100;
/** Between one seller's sales. It varies by a whole poll interval, so that sales do not keep step with polls. */
const [LEAST_GAP_MS, MOST_GAP_MS] = [4000, 14_000];
/** Twice the interval of polls. Amazon's take minutes, which no run waits for. */
const TAIL_MS = 20_000;
const TARGET_MS = 2000;

export const options = {
  /** With notifications, and as many without. */
  sellers: { type: "string", default: "8" },
  /** For each seller. Ten are one of each kind on each marketplace. */
  sales: { type: "string", default: "10" },
};

const accountOf = (seller, marketplace) => `${seller.id}-${marketplace}`;
const pathOf = (seller, marketplace) => `/tenants/${seller.id}/accounts/${accountOf(seller, marketplace)}`;

async function addAccount(stack, seller, marketplace, queue) {
  const [account, path] = [accountOf(seller, marketplace), pathOf(seller, marketplace)];
  const behaviour = marketplace === "amazon" ? { sqsQueues: [queue.url] } : {};
  const { credentials } = await stack.sandbox("POST", "accounts", { marketplace, name: account, behaviour });
  const connection = { marketplace, sandbox: true, credentials };
  const [{ id: location }] = (await stack.api("PUT", `${path}/credentials`, connection)).locations;
  await stack.api("PUT", `${path}/warehouse-mappings`, { items: [{ warehouse: "main", location }] });
  const offers = Array.from({ length: LISTINGS }, (_, index) => ({
    sku: skuOf(index),
    quantity: ON_HAND,
    priceMinor: PRICE_MINOR,
  }));
  const added = await stack.sandbox("POST", "offers", { account, offers });
  return added.map((offer) => ({ ...listingOf(seller.id, offer), location }));
}

async function addSeller(stack, seller, queue) {
  const run = (text) => stack.database.rows(text, [seller.id]);
  await run(
    "INSERT INTO catalog.tenants (id, name, currency, stock_policy) VALUES ($1, $1, 'RUB', 'mirror')",
  );
  await run("INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'main')");
  const listings = [];
  for (const marketplace of MARKETPLACES)
    listings.push(...(await addAccount(stack, seller, marketplace, queue)));
  await run(
    "UPDATE catalog.accounts SET stock_mode = 'live', price_mode = 'unmanaged', content_mode = 'unmanaged' WHERE tenant_id = $1",
  );
  const fixture = { currency: "RUB", shown: ON_HAND, priced: false };
  await withoutTriggers(stack.database, (sql) => insertListings(sql, fixture, listings));
}

/** Gives the marketplaces that have notifications. */
async function turnOnNotifications(stack, seller) {
  const turnedOn = MARKETPLACES.map(async (marketplace) => {
    const path = `${pathOf(seller, marketplace)}/notifications`;
    if (!(await stack.api("GET", path)).available) return [];
    const { url, subscribed } = await stack.api("POST", path);
    if (!subscribed)
      await stack.sandbox("POST", `accounts/${accountOf(seller, marketplace)}/actions/notify-at`, { url });
    return marketplace;
  });
  return (await Promise.all(turnedOn)).flat();
}

/** Each sale is of another SKU. */
async function sell(stack, seller, count) {
  const random = seeded(seller.seed);
  const kinds = MARKETPLACES.flatMap((marketplace) =>
    Object.keys(QUANTITIES).map((kind) => ({ marketplace, kind })),
  );
  const plan = shuffled(kinds, random);
  const sales = [];
  for (let index = 0; index < count; index++) {
    await delay(LEAST_GAP_MS + (MOST_GAP_MS - LEAST_GAP_MS) * random());
    const { marketplace, kind } = plan[index % plan.length];
    const [sku, quantity, atMs] = [skuOf(index), QUANTITIES[kind], Date.now()];
    await stack.sandbox("POST", "orders", { account: accountOf(seller, marketplace), sku, quantity });
    sales.push({ soldOn: marketplace, kind, sku, left: ON_HAND - quantity, atMs });
  }
  return sales;
}

/** A write is timed when its request reached the marketplace, however much later that applied it. */
async function timeWrites(stack, seller, sales) {
  const writes = [];
  for (const writtenTo of MARKETPLACES) {
    const read = (log) => stack.sandbox("GET", `${log}?account=${accountOf(seller, writtenTo)}`);
    const [changes, calls] = [await read("changes"), await read("calls")];
    for (const sale of sales.filter(({ soldOn }) => soldOn !== writtenTo)) {
      const change = changes.find(
        ({ cause, sku, to }) => cause === "api" && sku === sale.sku && to === sale.left,
      );
      const at = calls.find(({ seq }) => seq === change?.call)?.at ?? change?.at;
      const latencyMs = at ? Date.parse(at) - sale.atMs : Infinity;
      writes.push({ ...sale, writtenTo, isCued: seller.isCued, latencyMs });
    }
  }
  return writes;
}

function summarise(writes) {
  const latenciesMs = writes.map(({ latencyMs }) => latencyMs);
  return {
    writes: writes.length,
    unwritten: latenciesMs.filter((ms) => ms === Infinity).length,
    p50Ms: percentile(latenciesMs, 0.5),
    p95Ms: percentile(latenciesMs, 0.95),
  };
}

function byMarketplace(writes, side, summary) {
  return Object.fromEntries(
    MARKETPLACES.map((name) => [name, summary(writes.filter((write) => write[side] === name))]),
  );
}

const byKind = (writes) =>
  Object.fromEntries(
    Object.keys(QUANTITIES).map((kind) => [kind, summarise(writes.filter((write) => write.kind === kind))]),
  );

function countOf(flags, name, most) {
  const count = Number(flags[name]);
  if (Number.isInteger(count) && count >= 1 && count <= most) return count;
  throw new Error(`--${name} must be a whole number from 1 to ${most}.`);
}

export async function run(flags, report) {
  const [pairs, salesEach] = [countOf(flags, "sellers", 1000), countOf(flags, "sales", LISTINGS)];
  // A seller with notifications and its twin without have the same sales.
  const sellers = Array.from({ length: 2 * pairs }, (_, index) => ({
    id: `seller-${index}`,
    isCued: index % 2 === 0,
    seed: 1 + Math.floor(index / 2),
  }));
  const queue = await startQueueStandIn();
  return withStack(report, async (stack) => {
    report("Adding sellers");
    await addSellers(stack, [], async () => {
      await Promise.all(sellers.map((seller) => addSeller(stack, seller, queue)));
      await staggerPasses(stack.database);
    });
    await goLive(stack, queue.settings);
    const cued = sellers.filter(({ isCued }) => isCued);
    const [notifying] = await Promise.all(cued.map((seller) => turnOnNotifications(stack, seller)));

    report("Selling");
    const sales = await Promise.all(sellers.map((seller) => sell(stack, seller, salesEach)));
    await delay(TAIL_MS);
    const writes = (
      await Promise.all(sellers.map((each, index) => timeWrites(stack, each, sales[index])))
    ).flat();

    const soldOn = byMarketplace(writes, "soldOn", (some) => ({
      with: byKind(some.filter(({ isCued }) => isCued)),
      without: byKind(some.filter(({ isCued }) => !isCued)),
    }));
    // Which marketplace's own limits a notified sale then waits for.
    const notified = writes.filter((write) => write.isCued && notifying.includes(write.soldOn));
    const writtenTo = byMarketplace(notified, "writtenTo", byKind);
    const targets = Object.fromEntries(
      notifying.map((name) => [
        name,
        Object.values(soldOn[name].with).every(({ p50Ms }) => p50Ms < TARGET_MS),
      ]),
    );
    const met = notifying.length > 0 && Object.values(targets).every(Boolean);
    return { figures: { soldOn, writtenTo, targets }, met };
  }).finally(queue.close);
}
