// Runs one part under load, lets things settle, and says how it went.
import { mapValues } from "es-toolkit";

import { markLogs, readEvidence } from "../chaos/run/collect.ts";
import { keep } from "../chaos/run/keep.ts";
import { settle } from "../chaos/run/settle.ts";
import { countErrors } from "./judge/errors.ts";
import { longestStallsMs } from "./judge/flow.ts";
import { judgeRehearsal, type Setting } from "./judge/index.ts";
import { changeEveryAccount, STEADY_MS, underLoad } from "./load.ts";
import type { Options, Part } from "./options.ts";
import { restore } from "./restore.ts";
import { seconds, Stopwatch } from "./stopwatch.ts";
import { upgrade } from "./upgrade.ts";

const SETTLE_MS = 90_000;
/** With a step left out, it may never settle. */
const SPOILT_SETTLE_MS = 20_000;
const SHOWN_VIOLATIONS = 4;

export async function runPart(
  setting: Setting,
  part: Part,
  { order, skippedStep }: Options,
): Promise<{ figures: object; met: boolean }> {
  const { round } = setting;
  const { rig } = round;
  console.log(`The ${part}`);
  const readLogs = markLogs(rig);
  const stopwatch = new Stopwatch();
  const fromMs = Date.now();
  await underLoad(round, part, () =>
    part === "upgrade" ? upgrade(rig, order, stopwatch) : restore(round, skippedStep, stopwatch),
  );
  const untilMs = Date.now();
  await changeEveryAccount(round);
  const settleMs = part === "restore" && skippedStep !== undefined ? SPOILT_SETTLE_MS : SETTLE_MS;
  const { outcome, topics } = await stopwatch.time("settle", () => settle(round, settleMs));

  const logs = readLogs();
  const evidence = await readEvidence(round, outcome, [
    ...topics,
    ...logs.map(({ name, text }) => ({ source: `log ${name}`, text })),
  ]);
  const claims = await stopwatch.time("judge", () => judgeRehearsal(setting, evidence, untilMs - STEADY_MS));
  const stalls = mapValues(longestStallsMs(evidence, { fromMs, untilMs }), seconds);
  const errors = countErrors(logs);
  const crashed = rig.replicas.filter((replica) => replica.takeCrashes() > 0).map(({ service }) => service);

  console.log(
    `  An account went at most ${stalls.stock} s without a stock write and ${stalls.prices} s without a price. ` +
      `An order waited at most ${stalls.orders} s.`,
  );
  for (const [error, count] of Object.entries(errors)) console.log(`  logged ${count} times by ${error}`);
  for (const service of crashed) console.log(`  FAILED: ${service} crashed`);
  for (const [claim, { facts, violations }] of Object.entries(claims)) {
    const isHeld = facts > 0 && violations.length === 0;
    console.log(`  ${isHeld ? "held" : "FAILED"}: ${claim}, ${facts - violations.length} of ${facts}`);
    for (const violation of violations.slice(0, SHOWN_VIOLATIONS)) console.log(`    ${violation}`);
  }
  const met =
    crashed.length === 0 &&
    Object.values(claims).every(({ facts, violations }) => facts > 0 && violations.length === 0);
  if (!met) console.log(`  Its logs and evidence are in ${keep(`rehearsal/${part}`, logs, evidence)}`);
  return {
    met,
    figures: {
      stepSeconds: stopwatch.secondsByStep,
      longestStallSeconds: stalls,
      claims: mapValues(claims, ({ facts, violations }) => ({ facts, violations: violations.length })),
      errors,
      crashed,
    },
  };
}
