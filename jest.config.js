const swc = (module) => ({ "\\.ts$": ["@swc/jest", { jsc: { target: "es2024" }, module }] });

/** `npm test` sets it when it runs everything. */
const contractFiles = process.env.CONTRACT_TESTS_AS_ONE_FILE ? "all.ts" : "**/*.test.ts";

const shared = {
  // Not the whole checkout: jest would take Postgres's .snap files in .shelfsync for obsolete snapshots.
  roots: ["libs", "services", "apps", "deploy", "test"].map((folder) => `<rootDir>/${folder}`),
  transform: swc({ type: "commonjs" }),
  moduleNameMapper: {
    "^@shelfsync/local-stack$": "<rootDir>/deploy/local/src",
    "^@shelfsync/([^/]+)$": [
      "<rootDir>/libs/$1/src",
      "<rootDir>/libs/delivery/$1/src",
      "<rootDir>/libs/marketplaces/$1/src",
      "<rootDir>/libs/use-cases/$1/src",
      "<rootDir>/apps/$1/src",
    ],
  },
  modulePathIgnorePatterns: ["/dist/"],
};

const onStack = {
  ...shared,
  globalSetup: "<rootDir>/test/stack/global-setup.ts",
  globalTeardown: "<rootDir>/test/stack/global-teardown.ts",
};

const onWholeStack = { ...onStack, runner: "<rootDir>/test/stack/runner.js" };

module.exports = {
  testTimeout: 240_000,
  projects: [
    {
      ...shared,
      displayName: "unit",
      // A unit test needs little of what its package imports, so other packages load on first use.
      transform: swc({ type: "commonjs", lazy: true }),
      testMatch: ["<rootDir>/{libs,services,apps,deploy,test/chaos,test/rehearsal}/**/*.test.ts"],
    },
    { ...shared, displayName: "contract", testMatch: [`<rootDir>/test/contract/${contractFiles}`] },
    { ...shared, displayName: "lifecycle", testMatch: ["<rootDir>/test/stack/**/*.test.ts"] },
    { ...onStack, displayName: "api", testMatch: ["<rootDir>/test/api/*.test.ts"] },
    { ...onWholeStack, displayName: "e2e", testMatch: ["<rootDir>/test/e2e/*.test.ts"] },
    { ...onWholeStack, displayName: "alone", testMatch: ["<rootDir>/test/e2e/alone/*.test.ts"] },
    { ...onWholeStack, displayName: "chaos", testMatch: ["<rootDir>/test/e2e/chaos/*.test.ts"] },
  ],
};
