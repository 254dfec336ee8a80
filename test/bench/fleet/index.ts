// Many small sellers, each with 20 SKUs on Ozon and Wildberries, at the marketplaces' own speed and limits and with default
// settings. Changes come by SQL, one to a transaction, and one in twenty sells out. They are timed from the commit until the
// sandbox shows them. CPU is that of the whole stack, without the sandbox and this process.
//
//   --against COMMIT       also measures that commit, or a checkout in that folder, and judges the targets
//   --accounts N --rate N  one phase only; a rate of 0 is idle, and is followed by sales
//   --seconds N            how long each phase is measured
//   --stock-policy NAME    instead of each commit's default
//   --profile FOLDER       writes CPU profiles and Postgres's costliest statements, which slows the run

import { join } from "node:path";

import { checkOut } from "../support/checkout.ts";
import { profiled, PROFILING } from "../support/profile.ts";
import { goLive } from "../support/sellers.ts";
import { THIS_CHECKOUT, withStack } from "../support/stack.ts";
import { measureBusy, measureIdle } from "./phases.ts";
import { ACCOUNTS_PER_SELLER, Fleet } from "./sellers.ts";
import { judge } from "./targets.ts";

export const options = Object.fromEntries(
  ["against", "accounts", "rate", "seconds", "stock-policy", "profile"].map((name) => [
    name,
    { type: "string" },
  ]),
);

/** Idle accounts have work every 10, 15 and 30 seconds, so their window is a multiple of each. */
const [IDLE, BUSY] = [
  { warmUpMs: 15_000, forMs: 30_000 },
  { warmUpMs: 15_000, forMs: 20_000 },
];
const PHASES = {
  busy: { ...BUSY, accounts: 600, perSecond: 100 },
  idle: { ...IDLE, accounts: 2000, perSecond: 0 },
  // A longer one would use up the SKUs.
  peak: { ...BUSY, accounts: 2000, perSecond: 400, warmUpMs: 10_000 },
};

function numberOf(flags, name, isValid, what) {
  const figure = Number(flags[name]);
  if (!isValid(figure)) throw new Error(`--${name} must be ${what}.`);
  return figure;
}

function phasesOf(flags) {
  const length = flags.seconds && { forMs: 1000 * numberOf(flags, "seconds", (n) => n > 0, "above 0") };
  if ((flags.accounts ?? flags.rate) === undefined)
    return Object.entries(PHASES).map(([name, phase]) => [name, { ...phase, ...length }]);
  const accounts = numberOf(
    flags,
    "accounts",
    (n) => n >= 20 && n % ACCOUNTS_PER_SELLER === 0,
    "an even number, 20 or more",
  );
  const perSecond = numberOf(flags, "rate", (n) => n >= 0, "0 or more");
  const [name, phase] = perSecond > 0 ? ["busy", BUSY] : ["idle", IDLE];
  return [[name, { ...phase, ...length, accounts, perSecond }]];
}

function measure({ label, checkout }, phases, flags, report) {
  async function work(stack) {
    const fleet = new Fleet(stack, flags["stock-policy"]);
    const figures = {};
    let size = 0;
    for (const [name, phase] of phases) {
      const { accounts, perSecond } = phase;
      if (accounts > size) {
        report(`${label}: growing to ${accounts} accounts`);
        await stack.stopServices();
        await fleet.growTo((size = accounts));
        report(`${label}: starting the services`);
        await goLive(stack);
      }
      report(`${label}: ${accounts} accounts, ${perSecond} changes a second`);
      const around = (window) =>
        flags.profile ? profiled(stack, join(flags.profile, label, name), window) : window();
      const measured = await (perSecond > 0 ? measureBusy : measureIdle)(fleet, { ...phase, around });
      figures[name] = { accounts, perSecond, ...measured };
      report(JSON.stringify(figures[name]));
    }
    return figures;
  }
  return withStack(report, work, { checkout, ...(flags.profile && PROFILING) });
}

export async function run(flags, report) {
  const phases = phasesOf(flags);
  using other = flags.against ? await checkOut(flags.against, report) : undefined;
  const current = await measure({ label: "current", checkout: THIS_CHECKOUT }, phases, flags, report);
  const against =
    other && (await measure({ label: "against", checkout: other.folder }, phases, flags, report));
  if (!against || phases.length === 1) {
    const notJudged =
      "The targets compare every phase with another commit's. Give --against, and neither --accounts nor --rate.";
    return { figures: { current, against, notJudged }, met: null };
  }
  const targets = judge(current, against);
  return { figures: { current, against, targets }, met: Object.values(targets).every(({ met }) => met) };
}
