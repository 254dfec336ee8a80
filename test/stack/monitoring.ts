// The dashboards, the alerts and the list of metrics, held against a real Prometheus that scrapes the demo.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Ports } from "@shelfsync/local-stack";
import { parse } from "yaml";

import { toolPath } from "./tools";
import { expectNoSecrets, expectOneTrace } from "./traces";
import { waitFor } from "./wait-for";

const checkout = join(__dirname, "../..");
const read = (path) => readFileSync(join(checkout, path), "utf8");
const metricNames = (text) =>
  text.match(/\bshelfsync_[a-z_]+/g).map((name) => name.replace(/_(total|bucket|count|sum)$/, ""));

const REFUSAL = "CargoWarehouseRestrictionMGT";

async function startPrometheus(stack, cleanup) {
  const folder = mkdtempSync(join(tmpdir(), "shelfsync-prometheus-"));
  cleanup.push(() => rmSync(folder, { recursive: true }));
  const services = parse(read("deploy/prometheus/prometheus.yml")).scrape_configs[0].dns_sd_configs[0].names;
  const targets = stack.processes
    .filter(({ name }) => services.includes(name))
    .map(({ healthUrl }) => new URL(healthUrl).host);
  const config = {
    scrape_configs: [{ job_name: "shelfsync", scrape_interval: "1s", static_configs: [{ targets }] }],
  };
  writeFileSync(join(folder, "prometheus.yml"), JSON.stringify(config));

  const program = await toolPath("prometheus", ["prometheus"]);
  const address = `127.0.0.1:${await new Ports().take("prometheus")}`;
  const args = [
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    `--web.listen-address=${address}`,
  ];
  const prometheus = spawn(program, args, { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  const exit = once(prometheus, "exit");
  cleanup.push(() => (prometheus.kill(), exit));
  let output = "";
  prometheus.stderr.on("data", (chunk) => (output += chunk));
  await waitFor(() => expect(output).toContain("Server is ready"));

  return async (query) => {
    const reply = await (
      await fetch(`http://${address}/api/v1/query`, { method: "POST", body: new URLSearchParams({ query }) })
    ).json();
    if (reply.status !== "success") throw new Error(`${query}: ${reply.error}`);
    return reply.data.result.filter(({ value }) => value[1] !== "NaN");
  };
}

function panelQueries() {
  return readdirSync(join(checkout, "deploy/grafana/dashboards")).flatMap((file) =>
    JSON.parse(read(`deploy/grafana/dashboards/${file}`))
      // A collapsed row holds its panels itself.
      .panels.flatMap((panel) => (panel.type === "row" ? (panel.panels ?? []) : panel))
      .flatMap(({ title, targets }) =>
        targets.map(({ expr }) => ({
          panel: `${file}: ${title}`,
          expr: expr.replaceAll("$__rate_interval", "1m").replaceAll("$marketplace", "wildberries"),
        })),
      ),
  );
}

async function expectEveryPanelToHaveData(query, makeTraffic) {
  let empty = panelQueries();
  expect(empty.length).toBeGreaterThan(30);
  await waitFor(
    async () => {
      await makeTraffic();
      const results = await Promise.all(empty.map(({ expr }) => query(expr)));
      empty = empty.filter((_, index) => results[index].length === 0);
      expect(empty).toEqual([]);
    },
    60_000,
    1000,
  );
}

async function expectAlertsAndDocsToFit(stack, query) {
  const series = await query('count by (__name__) ({__name__=~"shelfsync_.*"})');
  const exported = metricNames(series.map(({ metric }) => metric.__name__).join(" "));
  const rules = parse(read("deploy/prometheus/alerts.yml")).groups.flatMap((group) => group.rules);
  const hasErpIngest = stack.processes.some(({ name }) => name === "erp-ingest");
  const used = metricNames(rules.map(({ expr }) => expr).join(" ")).filter(
    (name) => hasErpIngest || !name.startsWith("shelfsync_erp_"),
  );
  expect(used.filter((name) => !exported.includes(name))).toEqual([]);

  const documented = metricNames(
    read("docs/reference/metrics.md")
      .match(/^- `shelfsync_\w+/gm)
      .join(" "),
  );
  expect(exported.filter((name) => documented.filter((other) => other === name).length !== 1)).toEqual([]);

  for (const { expr } of rules.filter(({ alert }) =>
    /(ServiceDown|MetricsMissing|ConnectorDown|SlotInactive)$/.test(alert),
  ))
    expect(await query(expr)).toEqual([]);
}

/** Has Wildberries refuse a change, and looks for that in traces and panels. It leaves DEMO-STILL alone. */
export async function checkMonitoring(stack, traces, sql) {
  const restock = () =>
    sql("UPDATE catalog.stock_levels SET on_hand = on_hand + 10 WHERE (tenant_id, sku) = ('demo', 'KETTLE')");
  const sandbox = async (method, path, body) => {
    const headers = { "content-type": "application/json" };
    const reply = await fetch(`${stack.sandboxUrl}/_sandbox/${path}`, {
      method,
      headers,
      body: JSON.stringify({ account: "demo-wildberries", ...body }),
    });
    return reply.ok;
  };
  const refuse = async (refuseStock) =>
    expect(await sandbox("PATCH", "offers", { sku: "KETTLE", refuseStock })).toBe(true);
  const cleanup = [() => refuse(null)];
  try {
    const query = await startPrometheus(stack, cleanup);
    await refuse(REFUSAL);
    await restock();
    await expectOneTrace(stack, traces, { sku: "KETTLE", marketplace: "wildberries", status: "rejected" });
    await expectNoSecrets(stack, traces);

    await expectEveryPanelToHaveData(query, async () => {
      await sandbox("POST", "orders", { sku: "MUG", quantity: 1 });
      await (
        await fetch(`${stack.apiUrl}/v1/tenants`, { headers: { authorization: `Bearer ${stack.apiKey}` } })
      ).text();
    });
    const blamed = 'shelfsync_worst_failing_targets{tenant="demo", marketplace="wildberries"}';
    await waitFor(async () => {
      expect(await query(`shelfsync_rejected_targets{code="${REFUSAL}"}`)).toHaveLength(1);
      expect(await query(blamed)).toHaveLength(1);
      await expectAlertsAndDocsToFit(stack, query);
    });

    await refuse(null);
    await restock();
    await waitFor(async () => expect(await query(blamed)).toEqual([]), 60_000, 250);
  } finally {
    for (const step of cleanup.toReversed()) await step();
  }
}
