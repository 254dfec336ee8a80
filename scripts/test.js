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

// The tracks run side by side. The first is the longest and mostly waits, so the others get the time that it leaves.
const TRACKS = [
  { runs: [wholeStack], niceness: 0 },
  { runs: [lifecycle, api], niceness: 5 },
  { runs: [noStack], niceness: 10 },
];
const RUNS = TRACKS.flatMap(({ runs }) => runs);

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
  const tracks = isSideBySide ? TRACKS : [{ runs: [noStack, api, lifecycle, wholeStack], niceness: 0 }];
  // Without this, each jest would redraw its progress over the others' output.
  if (isSideBySide) options.env.CI = "true";

  const failed = [];
  async function runTrack({ runs, niceness }) {
    for (const { projects, flags } of runs.filter((each) => wanted.includes(each))) {
      // Leaving the others out, unlike selecting these, combines with the caller's own --selectProjects.
      const others = RUNS.flatMap((each) => each.projects).filter((name) => !projects.includes(name));
      const command = [jest, ...args, "--ignoreProjects", ...others, ...flags];
      if ((await run("nice", ["-n", String(niceness), ...command], options)) !== 0) failed.push(...projects);
    }
  }
  await Promise.all(tracks.map(runTrack));
  if (failed.length > 0) throw new Exit(1, `Tests failed among: ${failed.join(", ")}`);
  return 0;
}

module.exports = { runTests };
