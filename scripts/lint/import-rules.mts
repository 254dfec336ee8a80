// Imports point one way. Each entry names all the workspace packages that a folder may import.

import { readdirSync } from "node:fs";

const packagesIn = (folder: string): string[] =>
  readdirSync(new URL(`../../${folder}`, import.meta.url)).filter((name) => name !== "migrations");

export const marketplaces = packagesIn("libs/marketplaces");
const base = ["domain", "ports", "runtime", "catalog"];
const belowUseCases = [...base, "events", "registry", ...packagesIn("libs/delivery")];
const useCases = packagesIn("libs/use-cases");

const mayImport: Record<string, string[]> = {
  "libs/domain": [],
  "libs/runtime": [],
  "libs/client": [],
  "libs/ports": ["domain"],
  "libs/events": ["runtime"],
  "libs/catalog": ["domain", "runtime"],
  "libs/import": ["domain", "runtime"],
  "libs/marketplaces/*": ["domain", "ports"],
  "libs/registry": ["ports", "runtime", ...marketplaces],
  "libs/delivery/budgets": base,
  "libs/delivery/transport": [...base, "budgets"],
  "libs/delivery/ledger": [...base, "events"],
  "libs/delivery/breaker": [...base, "ledger"],
  "libs/delivery/workers": [...base, "events", "budgets", "transport", "ledger"],
  "libs/delivery/lanes": [...base, "budgets", "transport", "ledger", "workers"],
  "libs/use-cases/*": [...belowUseCases, "import", ...useCases],
  "services/*": belowUseCases,
  "services/api": [...belowUseCases, "import", ...useCases],
  "apps/cli": [...belowUseCases, "import", ...useCases, "local-stack", "client", "api"],
  "apps/console": ["domain", "client", "api"],
  // No client code, so that one misreading of a spec cannot hide on both sides.
  "apps/sandbox": [],
  "deploy/local": [],
};

interface Ban {
  readonly regex: string;
  readonly message: string;
}

// The linter's regular expressions cannot look ahead, so what is allowed is an exception in a group.
function bansFor(folder: string, allowed: string[]): object[] {
  const bans: (Ban | { group: string[]; message: string })[] = [
    {
      group: ["@shelfsync/**", ...allowed.map((name) => `!@shelfsync/${name}`)],
      message: `${folder} may import ${allowed.join(", ") || "no other workspace package"}.`,
    },
    { regex: "^\\.\\./.*\\b(src|dist)(/|$)", message: "Import another package by its name." },
  ];
  if (folder !== "libs/events")
    bans.push({ regex: "^kafkajs(/|$)", message: "Only libs/events imports kafkajs." });
  if (folder === "libs/domain")
    bans.push({
      group: ["**", "!./**", "!../**", "!fast-check"],
      message: "libs/domain does no I/O and imports nothing.",
    });
  return bans;
}

const restrict = (files: string, patterns: object[]): object => ({
  files: [files],
  rules: { "no-restricted-imports": ["error", { patterns }] },
});

export const importRules = [
  ...Object.entries(mayImport).map(([folder, allowed]) =>
    restrict(`${folder}/src/**/*.{ts,tsx}`, bansFor(folder, allowed)),
  ),
  // A judge that shared code with the services would share their mistakes.
  restrict("test/{chaos,rehearsal}/**/*.ts", [
    {
      group: ["@shelfsync/**", "!@shelfsync/local-stack", "**/{libs,services,apps}/**"],
      message: "The chaos run and the rehearsal see the services only from outside.",
    },
  ]),
  restrict("test/chaos/checker/**/*.ts", [
    { group: ["**", "!./*.ts"], message: "The checker imports only its own files." },
  ]),
];
