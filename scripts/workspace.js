const { createHash } = require("node:crypto");
const { existsSync, readdirSync, readFileSync, statSync, writeFileSync } = require("node:fs");
const { join, sep } = require("node:path");

const { step } = require("./child");
const { withLock } = require("./lock");

const checkout = join(__dirname, "..");
/** It depends on the task that compiles every other package. */
const BUILD_TASK = "@shelfsync/console#build";
const stampFile = join(checkout, ".turbo/built");

const readPackages = (file) => JSON.parse(readFileSync(join(checkout, file), "utf8")).packages;

/** Compares the lockfile with npm's own record of what it installed, so an `npm install` by hand counts. */
function isInstalled() {
  const record = "node_modules/.package-lock.json";
  if (!existsSync(join(checkout, record))) return false;
  const [wanted, installed] = [readPackages("package-lock.json"), readPackages(record)];
  const names = Object.keys({ ...wanted, ...installed }).filter((name) => name.includes("node_modules/"));
  return names.every((name) => {
    if (!installed[name]) return wanted[name].optional;
    return (
      wanted[name] && ["version", "integrity"].every((key) => wanted[name][key] === installed[name][key])
    );
  });
}

function filesUnder(path) {
  return readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
    .flatMap((entry) =>
      entry.isDirectory() ? filesUnder(join(path, entry.name)) : [join(path, entry.name)],
    );
}

/** A build with nothing to do still takes seconds, and comparing these takes a moment. */
function fingerprints() {
  const sources = createHash("sha256");
  const outputs = createHash("sha256");
  const files = [
    ...["package-lock.json", "scripts/compile.js", "turbo.json"].map((name) => join(checkout, name)),
    ...["libs", "services", "apps", "deploy"].flatMap((name) => filesUnder(join(checkout, name))),
  ];
  for (const file of files) {
    const stats = statSync(file, { throwIfNoEntry: false });
    const isOutput = file.slice(checkout.length).split(sep).includes("dist");
    (isOutput ? outputs : sources).update(`${file} ${stats?.size} ${stats?.mtimeMs}\n`);
  }
  return { sources: sources.digest("hex"), outputs: outputs.digest("hex") };
}

const isBuilt = () =>
  existsSync(stampFile) && readFileSync(stampFile, "utf8") === JSON.stringify(fingerprints());

/** Installs and builds whatever is out of date, and says nothing if nothing is. */
async function prepareWorkspace() {
  if (isInstalled() && isBuilt()) return;
  await withLock(join(checkout, ".turbo/setup.lock"), async () => {
    if (!isInstalled()) {
      await step(
        "Installing packages",
        "npm",
        ["ci", "--include=dev", "--prefer-offline", "--loglevel=error"],
        {
          cwd: checkout,
        },
      );
    }
    if (isBuilt()) return;
    // Taken first, so that an edit made during the build is built next time.
    const { sources } = fingerprints();
    await step("Building", join(checkout, "node_modules/.bin/turbo"), ["run", BUILD_TASK, "--ui=stream"], {
      cwd: checkout,
      env: {
        ...process.env,
        TURBO_TELEMETRY_DISABLED: "1",
        TURBO_TELEMETRY_MESSAGE_DISABLED: "1",
        TURBO_NO_UPDATE_NOTIFIER: "1",
      },
    });
    writeFileSync(stampFile, JSON.stringify({ ...fingerprints(), sources }));
  });
}

module.exports = { checkout, prepareWorkspace };
