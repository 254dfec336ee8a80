const { spawnSync } = require("node:child_process");
const { join } = require("node:path");

const { Exit, run } = require("./child");
const { checkout } = require("./workspace");

// Each is one run of jest. `files` tells its test files from the others'.
const wholeStack = {
  projects: ["alone", "e2e", "chaos"],
  files: /^test\/e2e\//,
  // Each running test's accounts are polled, so more tests at once make more work, not less waiting.
  flags: ["--maxWorkers=2", "--maxConcurrency=4"],
};
const lifecycle = { projects: ["lifecycle"], files: /^test\/stack\//, flags: ["--runInBand"] };
const api = { projects: ["api"], files: /^test\/api\//, flags: ["--maxWorkers=2"] };
const noStack = {
  projects: ["unit", "contract"],
  files: /^(?!test\/(e2e|stack|api)\/)/,
  // Jest keeps some memory of every file, and a large heap is slow.
  flags: ["--maxWorkers=100%", "--workerIdleMemoryLimit=700MB"],
};

// One stack at a time: each polls for as long as it is up, so two at once cost more than they save.
const ON_STACKS = [lifecycle, wholeStack, api];
const RUNS = [noStack, ...ON_STACKS];

const jest = join(checkout, "node_modules/.bin/jest");

/** The runs that have a test matching `args`. */
function matchingRuns(args, options) {
  if (args.length === 0) return RUNS;
  const filters = args.filter((arg) => arg !== "--json");
  const listing = spawnSync(jest, [...filters, "--listTests"], { ...options, encoding: "utf8" });
  if (listing.status !== 0) throw new Exit(listing.status ?? 1, listing.stderr);
  const paths = listing.stdout
    .split("\n")
    .filter((line) => line.startsWith(checkout))
    .map((line) => line.slice(checkout.length + 1));
  return RUNS.filter(({ files }) => paths.some((path) => files.test(path)));
}

/** Runs every test that matches `args`, even after one has failed, and gives the exit code. */
async function runTests(args) {
  // Some dependencies are ES modules, which jest loads only with this flag.
  const NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --experimental-vm-modules --disable-warning=ExperimentalWarning`;
  const options = { cwd: checkout, env: { ...process.env, NODE_OPTIONS } };
  if (args.some((arg) => /^(-h|--help|--version|--watch|--watchAll|--listTests)$/.test(arg))) {
    return run(jest, args, options);
  }

  if (args.length === 0) options.env.CONTRACT_TESTS_AS_ONE_FILE = "true";
  const wanted = matchingRuns(args, options);
  if (wanted.length === 0) throw new Exit(1, `No tests match: ${args.join(" ")}`);
  const isSideBySide = wanted.includes(noStack) && wanted.length > 1;
  // Without this, each jest would redraw its progress over the others' output.
  if (isSideBySide && process.stdout.isTTY) options.env.CI = "true";

  const failed = [];
  async function runInOrder(runs, niceness) {
    for (const { projects, flags } of runs.filter((each) => wanted.includes(each))) {
      // Leaving the others out, unlike selecting these, combines with the caller's own --selectProjects.
      const others = RUNS.flatMap((each) => each.projects).filter((name) => !projects.includes(name));
      const command = [jest, ...args, "--ignoreProjects", ...others, ...flags];
      if ((await run("nice", ["-n", String(niceness), ...command], options)) !== 0) failed.push(...projects);
    }
  }
  // The tests with no stack get the time that the others leave idle.
  await Promise.all([runInOrder(ON_STACKS, 0), runInOrder([noStack], isSideBySide ? 10 : 0)]);
  if (failed.length > 0) throw new Exit(1, `Tests failed in the run of: ${failed.join(", ")}`);
  return 0;
}

module.exports = { runTests };
