// Imports point one way. Each entry names all the workspace packages that a folder may import.
const { readdirSync } = require("node:fs");
const { join } = require("node:path");

const marketplaces = readdirSync(join(__dirname, "../libs/marketplaces"));
const libs = ["domain", "ports", "runtime", "catalog", "events", "delivery", "import", ...marketplaces];

const mayImport = {
  "libs/domain": [],
  "libs/runtime": [],
  "libs/client": [],
  "libs/import": ["domain", "runtime"],
  "libs/ports": ["domain"],
  "libs/events": ["runtime"],
  "libs/catalog": ["domain", "runtime"],
  "libs/delivery": ["domain", "ports", "runtime", "catalog", "events"],
  "libs/marketplaces/*": ["domain", "ports"],
  "services/*": libs,
  "apps/cli": [...libs, "local-stack", "client"],
  "apps/console": ["domain", "client"],
  // No client code, so that one misreading of a spec cannot hide on both sides.
  "apps/sandbox": [],
  "deploy/local": [],
};

function patternsFor(folder, allowed) {
  const isClient = allowed.includes("client");
  const patterns = [
    {
      regex: `^@shelfsync/(?!(${[...allowed, ...(isClient ? ["api"] : [])].join("|")})$)`,
      message: `${folder} may import ${allowed.join(", ") || "no other workspace package"}.`,
    },
    { regex: "^\\.\\./.*\\b(src|dist)(/|$)", message: "Import another package by its name." },
  ];
  if (isClient) {
    patterns.push({
      regex: "^@shelfsync/api$",
      allowTypeImports: true,
      message: "Import only the API's types.",
    });
  }
  if (folder !== "libs/events") {
    patterns.push({ regex: "^kafkajs(/|$)", message: "Only libs/events imports kafkajs." });
  }
  if (folder === "libs/domain") {
    patterns.push({ regex: "^(?!\\.|fast-check$)", message: "libs/domain does no I/O and imports nothing." });
  }
  return patterns;
}

const restrict = (files, patterns) => ({
  files: [files],
  rules: { "no-restricted-imports": ["error", { patterns }] },
});

exports.importRules = [
  ...Object.entries(mayImport).map(([folder, allowed]) =>
    restrict(`${folder}/src/**/*.{ts,tsx}`, patternsFor(folder, allowed)),
  ),
  // A judge that shared code with the services would share their mistakes.
  restrict("test/chaos/**/*.ts", [
    {
      regex: "^@shelfsync/(?!local-stack$)|(^|/)(libs|services|apps)/",
      message: "The chaos run sees the services only from outside.",
    },
  ]),
  restrict("test/chaos/checker/**/*.ts", [
    { regex: "^(?!\\./[\\w-]+\\.ts$)", message: "The checker imports only its own files." },
  ]),
];
