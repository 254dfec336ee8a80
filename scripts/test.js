const { spawnSync } = require("node:child_process");
const { join } = require("node:path");

const { Exit, run } = require("./child");
const { checkout } = require("./workspace");

// Jest runs every global set-up before any test, so only separate runs keep it to one stack at a time.
const phases = [
  { projects: ["unit", "contract"], flags: ["--maxWorkers=2"] },
  { projects: ["api"], flags: ["--maxWorkers=2"] },
  { projects: ["lifecycle"], flags: ["--runInBand"] },
  // Each running test's accounts are polled, so more tests at once make more work, not less waiting.
  { projects: ["e2e"], flags: ["--maxWorkers=2", "--maxConcurrency=4"] },
  { projects: ["alone"], flags: ["--runInBand"] },
];

/** Runs each phase that has a test matching `args`, even after one fails, and gives the exit code. */
async function runTests(args) {
  const jest = join(checkout, "node_modules/.bin/jest");
  // Some dependencies are ES modules, which jest loads only with this flag.
  const NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --experimental-vm-modules --disable-warning=ExperimentalWarning`;
  // The tests start the CLI hundreds of times.
  const NODE_COMPILE_CACHE = join(checkout, "node_modules/.cache/node");
  const options = { cwd: checkout, env: { ...process.env, NODE_OPTIONS, NODE_COMPILE_CACHE } };
  if (args.some((arg) => /^(-h|--help|--version|--watch|--watchAll|--listTests)$/.test(arg))) {
    return run(jest, args, options);
  }

  const exitCodes = [];
  for (const phase of phases) {
    // Leaving the others out, unlike selecting these, combines with the caller's own --selectProjects.
    const others = phases.filter((other) => other !== phase).flatMap(({ projects }) => projects);
    const selection = [...args, "--ignoreProjects", ...others];
    if (args.length > 0) {
      const listing = spawnSync(jest, [...selection, "--listTests"], { ...options, encoding: "utf8" });
      if (listing.status !== 0) throw new Exit(listing.status ?? 1, listing.stderr);
      if (!listing.stdout.includes(".test.")) continue;
    }
    exitCodes.push(await run(jest, [...selection, ...phase.flags], options));
  }
  if (exitCodes.length === 0) throw new Exit(1, `No tests match: ${args.join(" ")}`);
  return Math.max(...exitCodes);
}

module.exports = { runTests };
