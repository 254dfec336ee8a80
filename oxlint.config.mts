import { importRules } from "./scripts/lint/import-rules.mts";
import rules from "./scripts/lint/rules.json" with { type: "json" };

export default {
  ...rules,
  options: { typeAware: true, reportUnusedDisableDirectives: "error" },
  jsPlugins: ["./scripts/lint/plugin.mjs"],
  overrides: [
    ...rules.overrides,
    ...importRules,
    { files: ["**/*.test.ts", "test/**"], rules: { "shelfsync/await-properties": "error" } },
  ],
};
