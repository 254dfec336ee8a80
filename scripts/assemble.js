// Gathers in dist/ all that Shelfsync needs to run, for the npm package and the image alike. It keeps the
// checkout's layout, and carries the dependencies so that they are the lockfile's, the ones that were tested.
const { execFileSync } = require("node:child_process");
const { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } = require("node:fs");
const { basename, join, posix, relative } = require("node:path");

const { checkout } = require("./workspace");

const target = join(checkout, "dist");
/** Its dependencies are in its bundle. */
const CONSOLE = "@shelfsync/console";

const npm = (...args) => execFileSync("npm", args, { cwd: checkout, encoding: "utf8", maxBuffer: Infinity });

function copy(folder, isWanted) {
  const filter = (path) => !/^\.|^node_modules$|\.d\.[cm]?ts$/.test(basename(path)) && isWanted(path);
  for (const name of readdirSync(join(checkout, folder))) {
    cpSync(join(checkout, folder, name), join(target, folder, name), { recursive: true, filter });
  }
}

function addWorkspace({ name, location, main }) {
  copy(location, (path) => relative(join(checkout, location), path) !== "src");
  if (!main) return;
  // A tarball cannot hold the link that npm makes to a workspace.
  const stub = posix.join("node_modules", name);
  const manifest = { name, main: posix.relative(stub, posix.join(location, main)) };
  mkdirSync(join(target, stub), { recursive: true });
  writeFileSync(join(target, stub, "package.json"), JSON.stringify(manifest));
}

rmSync(target, { recursive: true, force: true });
const workspaces = JSON.parse(npm("query", ".workspace"));
workspaces.forEach(addWorkspace);
copy("libs/delivery/migrations", () => true);

const runByNode = workspaces.filter(({ name }) => name !== CONSOLE).map(({ name }) => `--workspace=${name}`);
const dependencies = npm("ls", "--all", "--omit=dev", "--parseable", ...runByNode)
  .trim()
  .split("\n")
  .map((path) => relative(checkout, path))
  .filter((folder) => folder.includes("node_modules/") && !/@shelfsync\/[^/]+$/.test(folder));
for (const folder of dependencies) copy(folder, (path) => !path.endsWith(".map"));
