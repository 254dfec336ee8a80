// Each lane has an account with a standing backlog, at the vendor's real limit, and is counted after the first 10 seconds.
// The target is 95% of the limit, or of the ceiling that another of the vendor's rules leaves, with no 429 and no throttled item.
// `percent` is always of the limit itself. `--only bol,ozon-stock` picks lanes.

import { setTimeout as delay } from "node:timers/promises";

import { addSellers, goLive, withoutTriggers } from "../support/sellers.ts";
import { withStack } from "../support/stack.ts";
import { rounded, sum } from "../support/stats.ts";
import { withCpu } from "../support/usage.ts";
import { LANES, ROUND_SECONDS } from "./lanes.ts";

export const options = { only: { type: "string" } };

const BURST_MS = 10_000;
/** The sandbox keeps only so much of an account's calls. */
const READ_CALLS_EVERY_MS = 5000;
const LAST_REPLY_MS = 500;
const LEAST_PERCENT = 95;

const OWE = {
  stock: [
    "UPDATE catalog.stock_levels SET on_hand = 90 WHERE tenant_id = $1",
    "UPDATE delivery.ledger SET value = 90, version = 2, changed_version = 2, dirty_since = now(), changed_at = now() WHERE (kind, tenant_id) = ('stock', $1)",
  ],
  price: [
    "UPDATE catalog.products SET list_price_minor = 101000 WHERE tenant_id = $1",
    "UPDATE catalog.accounts SET breaker_percent = NULL WHERE tenant_id = $1",
    `UPDATE delivery.ledger SET value = 101000, detail = detail || '{"priceMinor": 101000, "basisMinor": 101000}', stage = 'check',
       version = 2, changed_version = 2, dirty_since = now(), changed_at = now() WHERE (kind, tenant_id) = ('price', $1)`,
  ],
};

/** Gives each lane an account of its own, whose every listing is owed a write. */
function addBacklogs(stack, lanes) {
  const sellers = lanes.map((lane) => ({ ...lane, listings: lane.backlog, priced: lane.kind === "price" }));
  return addSellers(stack, sellers, async () => {
    await stack.database.rows("UPDATE delivery.passes SET finished_at = now()");
    for (const { id, kind, alsoOwes } of lanes)
      for (const statement of [...OWE[kind], ...(OWE[alsoOwes] ?? [])])
        await withoutTriggers(stack.database, (sql) => sql.rows(statement, [id]));
    await stack.database.rows("INSERT INTO catalog.controls (action) VALUES ('stop')");
  });
}

async function measure(stack, lane, fromMs) {
  const { id, kind, cost, isWrite, alsoDrawsOn, ceiling } = lane;
  const seconds = ROUND_SECONDS[lane.round];
  const untilMs = fromMs + seconds * 1000;
  const used = [];
  for (let since = 0, isLast = false; !isLast;) {
    await delay(Math.min(READ_CALLS_EVERY_MS, Math.max(0, untilMs + LAST_REPLY_MS - Date.now())));
    isLast = Date.now() >= untilMs + LAST_REPLY_MS;
    for (const call of await stack.sandbox("GET", `calls?account=${id}&since=${since}`)) {
      since = call.seq;
      const atMs = Date.parse(call.at);
      if (atMs >= fromMs && atMs < untilMs && call.status >= 200 && call.status < 300)
        used.push({ cost: cost(call), writes: isWrite(call), other: alsoDrawsOn?.cost(call) });
    }
  }
  const total = (field) => sum(used.map((call) => call[field]));
  const { tooManyRequests, itemThrottles } = await stack.sandbox("GET", `counters?account=${id}`);
  const [{ waiting }] = await stack.database.rows(
    "SELECT count(*) AS waiting FROM delivery.ledger WHERE (kind, tenant_id) = ($1, $2) AND dirty_since IS NOT NULL AND sent_version = 1",
    [kind, id],
  );
  const percentOf = (field, { perMinute }) => (100 * total(field)) / ((perMinute * seconds) / 60);
  const judged = [
    percentOf("cost", ceiling ?? lane),
    ...(alsoDrawsOn ? [percentOf("other", alsoDrawsOn)] : []),
  ];
  return {
    percent: rounded(percentOf("cost", lane), 1),
    ...(ceiling && { ceilingPercent: rounded(percentOf("cost", ceiling), 1), rule: ceiling.rule }),
    ...(alsoDrawsOn && { readLimitPercent: rounded(percentOf("other", alsoDrawsOn), 1) }),
    seconds,
    writeCalls: total("writes"),
    itemsSent: lane.backlog - waiting,
    tooManyRequests,
    itemThrottles,
    met:
      Math.min(...judged) >= LEAST_PERCENT &&
      total("writes") > 0 &&
      waiting > 0 &&
      tooManyRequests + itemThrottles === 0,
  };
}

async function runRound(stack, lanes, report) {
  await addBacklogs(stack, lanes);
  await goLive(stack);
  await stack.database.rows("DELETE FROM catalog.controls");
  const fromMs = Date.now() + BURST_MS;
  const { result, busyCores } = await withCpu(stack.processes, () =>
    Promise.all(lanes.map(async (lane) => [lane.id, await measure(stack, lane, fromMs)])),
  );
  await stack.stopServices();
  await stack.database.rows("DELETE FROM catalog.account_credentials");
  for (const [id, figures] of result) report(`${id}: ${JSON.stringify(figures)}`);
  return result.map(([id, figures]) => [id, { ...figures, busyCores }]);
}

export function run({ only = "" }, report) {
  const lanes = LANES.filter(({ id }) => only.split(",").some((part) => id.includes(part)));
  if (lanes.length === 0) throw new Error(`--only matches none of ${LANES.map(({ id }) => id).join(", ")}.`);
  return withStack(report, async (stack) => {
    const results = [];
    for (const ofRound of Map.groupBy(lanes, ({ round }) => round).values())
      results.push(...(await runRound(stack, ofRound, report)));
    return { figures: Object.fromEntries(results), met: results.every(([, { met }]) => met) };
  });
}
