// npm run chaos -- [--seed N | --seeds 1-30] [--short] [--plant NAME] [--json]; see docs/chaos.md.
import { join } from "node:path";

import type { Judgement } from "./checker/index.ts";
import { type Result, runCommand } from "./command.ts";
import { type Options, readOptions } from "./options.ts";
import { plantIn } from "./plants/plant.ts";
import { allHeld, broken, describe, figuresOf, gapsIn, hasFailed } from "./report.ts";
import { copyBuild } from "./rig/build.ts";
import { leaveNoTrace, startRecording } from "./rig/recorder.ts";
import { Rig } from "./rig/rig.ts";
import { favourSandbox, openStack, runCli } from "./rig/stack.ts";
import { ending } from "./rig/waiting.ts";
import { runSeed, type SeedResult } from "./run/run-seed.ts";

const SETTLE_MS = 90_000;
/** A planted bug may keep a run from ever settling. */
const PLANTED_SETTLE_MS = 25_000;
/** A bug may need a chance, such as two sellers on one replica, that a single seed does not bring. */
const SEEDS_PER_PLANT = 3;

type Say = (text: string) => void;

/** Sellers stay in the database, so each round's need new names. */
const tagOf = ({ stack }: Rig, round: number): string =>
  `${stack.isBorrowed ? `${Date.now().toString(36)}-` : ""}${round}`;

async function runSeeds(rig: Rig, build: string, { seeds, short }: Options, say: Say): Promise<Result> {
  copyBuild(build);
  await rig.startServices(build);
  const results: SeedResult[] = [];
  for (const seed of new Set(seeds)) {
    const result = await runSeed(rig, {
      seed,
      short,
      tag: tagOf(rig, seed),
      settleMs: SETTLE_MS,
      isFailure: hasFailed,
    });
    say(describe(`Seed ${seed}`, result));
    results.push(result);
  }
  for (const gap of gapsIn(results)) say(gap);
  return { name: "chaos", figures: figuresOf(results), met: allHeld(results) };
}

/** Met if each bug breaks the guarantee that it is meant to. */
async function runPlants(
  rig: Rig,
  build: string,
  { seeds: [firstSeed = 1], plants }: Options,
  say: Say,
): Promise<Result> {
  const verdicts = [];
  for (const plant of plants) {
    copyBuild(build);
    plantIn(build, plant);
    await rig.startServices(build);
    const isMissed = (judgement: Judgement): boolean => !broken(judgement).includes(plant.breaks);
    for (let seed = firstSeed; seed < firstSeed + SEEDS_PER_PLANT; seed++) {
      const result = await runSeed(rig, {
        seed,
        short: true,
        tag: tagOf(rig, verdicts.length),
        settleMs: PLANTED_SETTLE_MS,
        isFailure: isMissed,
      });
      say(describe(`${plant.name}, meant to break ${plant.breaks}, seed ${seed}`, result));
      verdicts.push({ plant: plant.name, seed, meant: plant.breaks, broke: broken(result) });
      if (!isMissed(result)) break;
    }
    await rig.retireServices("SIGTERM");
  }
  const caught = verdicts.filter(({ meant, broke }) => broke.includes(meant));
  return { name: "chaos-plants", figures: { plants: verdicts }, met: caught.length === plants.length };
}

async function run(options: Options): Promise<Result> {
  const say = options.json ? console.error : console.log;
  await using cleanup = new AsyncDisposableStack();
  say("Starting the stack");
  const stack = await openStack(cleanup, options.home);
  if (!stack.isBorrowed) await runCli(stack, ["migrate"]);
  favourSandbox(stack);
  const rig = new Rig(stack);
  cleanup.defer(async () => {
    ending.abort();
    // A borrowed stack's own replicas should not have to wait for ours to be missed.
    await rig.retireServices(stack.isBorrowed ? "SIGTERM" : "SIGKILL");
    if (stack.isBorrowed) await leaveNoTrace(rig.database);
    await rig.database.close();
  });
  await startRecording(rig.database);
  return await (options.plants.length > 0 ? runPlants : runSeeds)(
    rig,
    join(stack.folder, "build"),
    options,
    say,
  );
}

await runCommand("chaos", () => run(readOptions(process.argv.slice(2))));
