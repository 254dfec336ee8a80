// `npm run check:platform`: the deployment files, tried with the real programs that read them. It takes minutes.
const { join } = require("node:path");

const lifecycle = require("../../jest.config").projects.find(
  ({ displayName }) => displayName === "lifecycle",
);

module.exports = {
  ...lifecycle,
  displayName: "platform",
  rootDir: join(__dirname, "../.."),
  testMatch: ["<rootDir>/test/platform/*.test.ts"],
  testTimeout: 1_200_000,
  // They mostly wait.
  maxWorkers: 3,
  verbose: true,
};
