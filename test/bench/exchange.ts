// A new seller's 1C sends a zipped catalog of 10,000 offers, and another's one of 100,000, each with a price and two warehouses.
// The API may peak at 300 MB. Five other sellers make 25 changes a second, and their p99 from commit to request may grow by 1 s,
// as during an import. --offers N sets the larger size.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";

import { LIMITS_OFF, mixedOnHand, withLatencies } from "./support/arrivals.ts";
import { shuffledListings, writeAtRate } from "./support/changes.ts";
import { addSellers, fleetOf, goLive } from "./support/sellers.ts";
import { withStack } from "./support/stack.ts";
import { percentiles, rounded } from "./support/stats.ts";
import { servicePeaks } from "./support/usage.ts";

const { speed, settings } = LIMITS_OFF;
const OTHERS = fleetOf(5, { listings: 3000, speed });
const CHANGES_PER_SECOND = 25;
const [WARM_UP_MS, QUIET_MS] = [5000, 20_000];
const [MOST_MEGABYTES, ALLOWANCE_MS] = [300, 1000];

export const options = { offers: { type: "string", default: "100000" } };

/** In a process of its own, as making the files would hold up the other sellers' writer. */
async function exchange(stack, tenant, offers) {
  const url = `${stack.apiUrl}/v1/tenants/${tenant}/commerceml`;
  const env = { API_KEY: stack.addresses.apiKey };
  const args = [join(import.meta.dirname, "support/send-catalog.ts"), url, offers];
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env })).stdout);
}

export const run = (flags, report) =>
  withStack(report, async (stack) => {
    await addSellers(stack, OTHERS);
    await goLive(stack, { SHELFSYNC_ORDER_POLL_MS: settings.SHELFSYNC_ORDER_POLL_MS });
    const listings = shuffledListings(OTHERS);
    async function othersDuring(what, until) {
      const load = { listings, perSecond: CHANGES_PER_SECOND, onHandOf: mixedOnHand, until };
      const changes = await withLatencies(stack, await writeAtRate(stack.database, load));
      const others = percentiles(changes.map(({ latencyMs }) => latencyMs));
      const figures = { ...(await until), apiPeakMegabytes: servicePeaks(stack).api, others };
      report(`${what}: ${JSON.stringify(figures)}`);
      return figures;
    }

    await othersDuring("Warming up", delay(WARM_UP_MS));
    const quiet = await othersDuring("Quiet", delay(QUIET_MS));
    const exchanges = [];
    // The smaller goes first, as a peak never falls.
    for (const offers of [rounded(flags.offers / 10, 0), Number(flags.offers)]) {
      const tenant = `one-c-${offers}`;
      await stack.api("POST", "/tenants", { id: tenant, name: tenant, currency: "RUB" });
      const figures = await othersDuring(`${offers} offers`, exchange(stack, tenant, offers));
      const [{ stored }] = await stack.database.rows(
        `SELECT count(*) AS stored FROM catalog.stock_levels JOIN catalog.products USING (tenant_id, sku)
         WHERE tenant_id = $1 AND list_price_minor > 0`,
        [tenant],
      );
      if (stored !== 2 * offers) throw new Error(`${stored} priced figures are stored for ${offers} offers.`);
      const met =
        figures.apiPeakMegabytes < MOST_MEGABYTES &&
        figures.others.p99Ms <= quiet.others.p99Ms + ALLOWANCE_MS;
      exchanges.push({ offers, ...figures, met });
    }
    return { figures: { quiet, exchanges }, met: exchanges.every(({ met }) => met) };
  });
