import { importRules, marketplaces } from "./scripts/lint/import-rules.mts";
import rules from "./scripts/lint/rules.json" with { type: "json" };

export default {
  ...rules,
  options: { typeAware: true, reportUnusedDisableDirectives: "error" },
  jsPlugins: ["./scripts/lint/plugin.mjs"],
  overrides: [
    ...rules.overrides,
    ...importRules,
    { files: ["{services,apps}/*/src/**"], rules: { "shelfsync/no-sql": "error" } },
    {
      files: ["{libs,services,apps,deploy}/**/src/**"],
      excludeFiles: [
        "**/*.test.ts",
        "libs/marketplaces/**",
        "libs/import/src/known-exports.ts",
        "libs/registry/src/list.ts",
        "apps/sandbox/src/list.ts",
        `apps/sandbox/src/{${marketplaces.join()}}/**`,
        "apps/cli/src/demo/sellers.ts",
      ],
      rules: { "shelfsync/no-marketplace-names": "error" },
    },
    { files: ["**/*.test.ts", "test/**"], rules: { "shelfsync/await-properties": "error" } },
  ],
};
