// Twenty sellers make 25 changes a second, with limits and polls 50 times faster than life. Their p99 from commit to request
// may grow by 100 ms while others hang or are throttled, and by 1 s during an import of 200,000 rows, which may take 200 s.
// Behind one transaction of that size, each of their sell-outs may take 2 s.
// The quiet p99 rests on eight changes, so a run can miss the first target by chance.

import { setTimeout as delay } from "node:timers/promises";

import { ledgerShows, LIMITS_OFF, mixedOnHand, withLatencies } from "./support/arrivals.ts";
import { listingsOf, setStock, shuffledListings, writeAtRate } from "./support/changes.ts";
import { addSellers, fleetOf, goLive, ON_HAND } from "./support/sellers.ts";
import { withStack } from "./support/stack.ts";
import { percentiles, rounded } from "./support/stats.ts";
import { waitUntil } from "./support/wait.ts";

const { speed, settings } = LIMITS_OFF;
const OTHERS = fleetOf(20, { listings: 2000, speed });
const TROUBLED = ["hanging", "throttled"].map((id) => ({ id, listings: 2000, speed }));
const LARGE = { id: "large", listings: 200_000 };
const CHANGES_PER_SECOND = 25;
const [WARM_UP_MS, RUN_MS] = [10_000, 30_000];
const [TROUBLE_ALLOWANCE_MS, IMPORT_ALLOWANCE_MS] = [100, 1000];
const [LONGEST_IMPORT_SECONDS, LONGEST_SELL_OUT_MS] = [200, 2000];

/** Both sellers keep changing stock, and every stock write of theirs fails. */
async function troubleTwoSellers(stack) {
  const path = "/v2/products/stocks";
  await stack.sandbox("POST", "faults", { account: "hanging", kind: "hang", path });
  await stack.sandbox("POST", "faults", { account: "throttled", kind: "throttle", path });
  const listings = shuffledListings(TROUBLED);
  await writeAtRate(stack.database, { listings, perSecond: 10, onHandOf: mixedOnHand, until: delay(RUN_MS) });
  if ((await stack.sandbox("GET", "faults")).some(({ hits }) => hits === 0))
    throw new Error("A fault caught no call.");
  await stack.sandbox("DELETE", "faults");
}

/** Lasts until the last row is in the ledger. */
async function importFile(stack, onHand) {
  const listings = listingsOf(LARGE);
  const file = Buffer.from(["sku,on_hand", ...listings.map(({ sku }) => `${sku},${onHand}`)].join("\n"));
  const { id } = await stack.api("POST", `/tenants/${LARGE.id}/imports`, file);
  const isDone = async () => {
    const { status, message } = await stack.api("GET", `/tenants/${LARGE.id}/imports/${id}`);
    if (status !== "running" && status !== "done")
      throw new Error(`The import ended as ${status}: ${message}`);
    return status === "done";
  };
  await waitUntil("the import is done", isDone, { everyMs: 1000 });
  await ledgerShows(stack, [{ ...listings.at(-1), onHand }], "true");
  const isServed = async () =>
    (await stack.database.rows("SELECT FROM catalog.wakeups WHERE due_at <= now() LIMIT 1")).length === 0;
  await waitUntil("the bridge has served every row", isServed, { everyMs: 1000 });
}

/** Lasts until the stream has passed it, which a later raise shows: only a sell-out could overtake. */
async function giantTransaction(stack, onHand, ofAnother) {
  await stack.database.rows("UPDATE catalog.stock_levels SET on_hand = $2 WHERE tenant_id = $1", [
    LARGE.id,
    onHand,
  ]);
  const raise = { ...ofAnother, onHand: 2 * ON_HAND };
  await setStock(stack.database, [raise], raise.onHand);
  await ledgerShows(stack, [raise], "true");
}

export const run = (_flags, report) =>
  withStack(report, async (stack) => {
    await addSellers(stack, [...OTHERS, ...TROUBLED, LARGE]);
    // Early polls are not held to Ozon's pace here, as waiting for them would hide a delay.
    await goLive(stack, { SHELFSYNC_ORDER_POLL_MS: settings.SHELFSYNC_ORDER_POLL_MS });
    const listings = shuffledListings(OTHERS);
    async function othersDuring(what, disturb) {
      const startedMs = Date.now();
      const load = { listings, perSecond: CHANGES_PER_SECOND, onHandOf: mixedOnHand, until: disturb() };
      const written = await writeAtRate(stack.database, load);
      const seconds = rounded((Date.now() - startedMs) / 1000);
      const changes = await withLatencies(stack, written);
      const percentilesOf = (some) => percentiles(some.map(({ latencyMs }) => latencyMs));
      const sellOuts = percentilesOf(changes.filter(({ onHand }) => onHand === 0));
      const figures = { ...percentilesOf(changes), sellOuts, seconds };
      report(`${what}: ${JSON.stringify(figures)}`);
      return figures;
    }

    await othersDuring("Warming up", () => delay(WARM_UP_MS));
    const quiet = await othersDuring("Quiet", () => delay(RUN_MS));
    const trouble = await othersDuring("One hangs and one is throttled", () => troubleTwoSellers(stack));
    const importing = await othersDuring("An import", () => importFile(stack, 90));
    const giant = await othersDuring("One giant transaction", () =>
      giantTransaction(stack, 80, listings.pop()),
    );
    trouble.met = trouble.p99Ms <= quiet.p99Ms + TROUBLE_ALLOWANCE_MS;
    importing.met =
      importing.seconds <= LONGEST_IMPORT_SECONDS && importing.p99Ms <= quiet.p99Ms + IMPORT_ALLOWANCE_MS;
    giant.met = giant.sellOuts.maxMs <= LONGEST_SELL_OUT_MS;
    return {
      figures: { quiet, trouble, importing, giantTransaction: giant },
      met: trouble.met && importing.met && giant.met,
    };
  });
