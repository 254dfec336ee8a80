import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { parse } from "yaml";

import { debianProgram } from "../../test/stack/debian";

const read = (path: string): string => readFileSync(join(__dirname, path), "utf8");
const rules = parse(read("alerts.yml")).groups.flatMap((group) => group.rules);

async function promtool(command: string, cwd: string): Promise<void> {
  // Newer releases of Debian have it in a package of its own.
  const { file } = await debianProgram("promtool", "^prom(etheus|tool)$");
  const { status, stdout, stderr } = spawnSync(file, command.split(" "), {
    cwd,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stdout + stderr);
}

test("promtool accepts the configuration", () => promtool("check config prometheus.yml", __dirname), 600_000);

test("each alert fires in its cases, and only then", async () => {
  // promtool compares all annotations. It gets only the summaries, so that the cases need not repeat the advice.
  const summariesOnly = (key, value) => (key === "annotations" ? { summary: value.summary } : value);
  const folder = mkdtempSync(join(tmpdir(), "shelfsync-alerts-"));
  try {
    writeFileSync(join(folder, "alerts.yml"), JSON.stringify(parse(read("alerts.yml")), summariesOnly));
    writeFileSync(join(folder, "alerts.test.yml"), read("alerts.test.yml"));
    await promtool("test rules alerts.test.yml", folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}, 600_000);

test("every alert is tested both quiet and firing", () => {
  const cases = parse(read("alerts.test.yml")).tests.flatMap((group) => group.alert_rule_test);
  for (const fires of [false, true]) {
    const tested = cases.filter((each) => "exp_alerts" in each === fires).map((each) => each.alertname);
    expect(new Set(tested)).toEqual(new Set(rules.map((rule) => rule.alert)));
  }
});

test("every alert says what to do, and where to read more", () => {
  const incomplete = rules.filter(({ annotations }) => !annotations.description || !annotations.runbook);
  expect(incomplete.map(({ alert }) => alert)).toEqual([]);
});

test("Alertmanager's rules name only alerts that exist, and labels that both have", () => {
  const { inhibit_rules: inhibitions } = parse(read("../alertmanager/alertmanager.yml"));
  expect(inhibitions).not.toEqual([]);
  for (const { source_matchers: sources, target_matchers: targets, equal } of inhibitions)
    for (const matcher of [...sources, ...targets])
      expect(rules.find(({ alert }) => matcher === `alertname = ${alert}`)?.expr).toContain(`by (${equal})`);
});
