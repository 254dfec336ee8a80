const { projects } = require("../../jest.config");

const lifecycle = projects.find(({ displayName }) => displayName === "lifecycle");

module.exports = {
  ...lifecycle,
  displayName: "deployment",
  rootDir: "../..",
  testMatch: ["<rootDir>/test/deployment/trial.ts"],
  testTimeout: 1_800_000,
};
