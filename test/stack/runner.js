// Jest's own runner, for the three projects that share the whole stack. They run one after the other.
const { default: TestRunner } = require("jest-runner");

const PROJECTS = [
  // First, because these read topics from the start and snapshot the catalog, and `e2e` leaves junk in both.
  { name: "alone", serial: true },
  { name: "e2e", serial: false },
  // Last, when the tests that ran beside the stack's have ended and it has the machine to itself.
  { name: "chaos", serial: true },
];

module.exports = class extends TestRunner {
  async runTests(tests, watcher, options) {
    for (const { name, serial } of PROJECTS) {
      const own = tests.filter(({ context }) => context.config.displayName.name === name);
      if (own.length > 0) await super.runTests(own, watcher, { serial: serial || options.serial });
    }
  }
};
