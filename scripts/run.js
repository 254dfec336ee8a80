// Sets the checkout up, then runs something in it. It and what it loads need only Node 20, and no packages.
//
//   node scripts/run.js shelfsync ARGS     the CLI, in the caller's folder
//   node scripts/run.js test ARGS          the tests; ARGS go to jest
//   node scripts/run.js test:unit ARGS     the same for the unit tests alone
//   node scripts/run.js exec COMMAND ARGS  anything else, with Node 24 first on PATH
const { join } = require("node:path");

const { Exit, report, run } = require("./child");
const { useNode24 } = require("./node-24");
const { runTests } = require("./test");
const { checkout, prepareWorkspace } = require("./workspace");

const modes = {
  // npm moves to the checkout, and says in INIT_CWD where it was called.
  shelfsync: (args) =>
    run("node", [join(checkout, "apps/cli/dist/main.js"), ...args], { cwd: process.env.INIT_CWD }),
  test: runTests,
  "test:unit": (args) => runTests([...args, "--selectProjects", "unit"]),
  exec: ([command, ...args]) => run(command, args),
};

async function main([mode, ...args]) {
  if (!Object.hasOwn(modes, mode) || (mode === "exec" && args.length === 0)) {
    throw new Exit(2, "Usage: node scripts/run.js shelfsync ARGS | test ARGS | exec COMMAND ARGS");
  }
  await useNode24();
  await prepareWorkspace();
  // The CLI and the services start faster when Node keeps what it has compiled.
  process.env.NODE_COMPILE_CACHE ??= join(checkout, "node_modules/.cache/node");
  process.exitCode = await modes[mode](args);
}

main(process.argv.slice(2)).catch(report);
