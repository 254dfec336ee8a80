const { spawnSync } = require("node:child_process");
const { join } = require("node:path");

const { Exit, run } = require("./child");
const { checkout } = require("./workspace");

// Each is one run of jest. `files` tells its test files from the others'.
const wholeStack = {
  projects: ["alone", "e2e", "chaos"],
  files: /^test\/e2e\//,
  flags: ["--maxWorkers=2", "--maxConcurrency=5"],
};
const lifecycle = { projects: ["lifecycle"], files: /^test\/stack\//, flags: ["--runInBand"] };
const api = { projects: ["api"], files: /^test\/api\//, flags: ["--maxWorkers=2"] };
const noStack = {
  projects: ["unit", "contract"],
  files: /^(?!test\/(e2e|stack|api)\/)/,
  // Jest keeps some memory of every file, and a large heap is slow.
  flags: ["--maxWorkers=100%", "--workerIdleMemoryLimit=700MB"],
};

// The tracks run side by side, because tests on a stack mostly wait. A stack polls all the while that it is up,
// so its tests come first: Linux shares the processor among sessions, and `detached` gives a track its own.
const TRACKS = [
  { runs: [wholeStack], niceness: 0, detached: true },
  { runs: [lifecycle, api], niceness: 0, detached: true },
  { runs: [noStack], niceness: 10 },
];
const RUNS = [noStack, api, lifecycle, wholeStack];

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
  // A stack that the caller gave would be shared by the tracks, so then there is only one.
  const isSideBySide = wanted.includes(wholeStack) && wanted.length > 1 && !process.env.SHELFSYNC_TEST_HOME;
  const tracks = isSideBySide ? TRACKS : [{ runs: RUNS, niceness: 0 }];
  // Without this, each jest would redraw its progress over the others' output.
  if (isSideBySide && process.stdout.isTTY) options.env.CI = "true";

  const failed = [];
  async function runTrack({ runs, niceness, detached }) {
    for (const { projects, flags } of runs.filter((each) => wanted.includes(each))) {
      // Leaving the others out, unlike selecting these, combines with the caller's own --selectProjects.
      const others = RUNS.flatMap((each) => each.projects).filter((name) => !projects.includes(name));
      const command = [jest, ...args, "--ignoreProjects", ...others, ...flags];
      const code = await run("nice", ["-n", String(niceness), ...command], { ...options, detached });
      if (code !== 0) failed.push(...projects);
    }
  }
  await Promise.all(tracks.map(runTrack));
  if (failed.length > 0) throw new Exit(1, `Tests failed among: ${failed.join(", ")}`);
  return 0;
}

module.exports = { runTests };
