// npm run rehearse -- [upgrade] [restore] [--from COMMIT] [--first SERVICES] [--skip STEP]; see docs/production/recovery.md.
import { checkOut } from "../bench/support/checkout.ts";
import { type Result, runCommand } from "../chaos/command.ts";
import { castFor } from "../chaos/plan/cast.ts";
import { startRecording } from "../chaos/rig/recorder.ts";
import { Rig } from "../chaos/rig/rig.ts";
import { checkout, openStack, runCli } from "../chaos/rig/stack.ts";
import { ending } from "../chaos/rig/waiting.ts";
import { markLogs } from "../chaos/run/collect.ts";
import { keep } from "../chaos/run/keep.ts";
import { onboard } from "../chaos/run/onboard.ts";
import { Round } from "../chaos/run/round.ts";
import { startArchiving } from "./archive.ts";
import type { Setting } from "./judge/index.ts";
import { makeKeys } from "./judge/keys.ts";
import { type Options, readOptions } from "./options.ts";
import { runPart } from "./part.ts";
import { Stopwatch } from "./stopwatch.ts";

const NAME = "rehearsal";

async function install(rig: Rig, release: string, stopwatch: Stopwatch): Promise<Setting> {
  await stopwatch.time("archive the log, and migrate", async () => {
    await startArchiving(rig);
    await runCli(rig.stack, ["migrate"], release);
    await startRecording(rig.database);
  });
  await stopwatch.time("start the services", () =>
    rig.startServices(release, release !== checkout).then(() => rig.whole()),
  );
  const round = new Round(rig, castFor("1"), await rig.broker.ends());
  // `aa4f97d` searches by update alone. Where that hides today's orders, it misses them with or without an upgrade.
  if (release !== checkout) round.behaviours = { "yandex-market": { updatesOfOldOrders: "listed" } };
  await stopwatch.time(`take ${round.accounts.length} accounts live`, () => onboard(round));
  return { round, keys: await makeKeys(round), releases: [...new Set([release, checkout])] };
}

async function rehearse(options: Options): Promise<Result> {
  await using cleanup = new AsyncDisposableStack();
  const release = options.parts.includes("upgrade")
    ? cleanup.use(await checkOut(options.from, console.log)).folder
    : checkout;
  console.log("The installation");
  const stopwatch = new Stopwatch();
  const rig = new Rig(await stopwatch.time("start the stack", () => openStack(cleanup, undefined)), 1);
  cleanup.defer(async () => {
    ending.abort();
    await rig.retireServices("SIGKILL");
    await rig.database.close();
  });
  const readLogs = markLogs(rig);
  try {
    const setting = await install(rig, release, stopwatch);
    const figures: Record<string, object> = {};
    let met = true;
    for (const part of options.parts) {
      const result = await runPart(setting, part, options);
      figures[part] = result.figures;
      met &&= result.met;
    }
    return { name: NAME, figures, met };
  } catch (error) {
    console.error(`The logs are in ${keep("rehearsal/unfinished", readLogs())}`);
    throw error;
  }
}

await runCommand(NAME, () => rehearse(readOptions(process.argv.slice(2))));
