// The shipped files, in which only addresses are changed.
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

import { Ports } from "@shelfsync/local-stack";
import { parse } from "yaml";

import { checkout, main } from "../../apps/cli/src/stack/programs";
import { answersOk } from "../../deploy/local/src/processes/probes";
import { rootFromDebian } from "../stack/debian";
import { openScratch } from "../stack/scratch";
import { toolPath } from "../stack/tools";
import { waitFor } from "../stack/wait-for";

const read = (path: string): string => readFileSync(join(checkout, "deploy", path), "utf8");
const cleanup = new AsyncDisposableStack();
const received: { receiver: string; title: string; text: string }[] = [];
let [alertmanager, service] = ["", ""];

beforeAll(async () => {
  const { folder, supervisor } = openScratch(cleanup, "alerting");
  const ports = new Ports();
  const take = async (name: string) => `127.0.0.1:${await ports.take(name)}`;
  [alertmanager, service] = [await take("alertmanager"), await take("service")];
  const [prometheus, nothing] = [await take("prometheus"), await take("nothing")];

  const receiver = createServer(async (request, response) => {
    const [{ title, text }] = (await json(request)).attachments;
    received.push({ receiver: request.url.slice(1), title, text });
    response.end("ok");
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  cleanup.defer(() => void receiver.close());

  // Debian's build wants its templates under /usr/share, so it gets a root of its own.
  const root = join(folder, "root");
  cpSync(await rootFromDebian("alertmanager", ["prometheus-alertmanager"]), root, {
    recursive: true,
    verbatimSymlinks: true,
  });
  const etc = join(root, "etc/alertmanager");
  mkdirSync(etc);
  writeFileSync(join(etc, "alertmanager.yml"), read("alertmanager/alertmanager.yml"));
  for (const name of ["urgent", "routine"])
    writeFileSync(join(etc, `${name}-url`), `http://127.0.0.1:${receiver.address().port}/${name}`);

  const config = parse(read("prometheus/prometheus.yml"));
  config.alerting.alertmanagers[0].static_configs[0].targets = [alertmanager];
  config.scrape_configs[0].static_configs = [{ targets: [service] }];
  delete config.scrape_configs[0].dns_sd_configs;
  writeFileSync(join(folder, "prometheus.yml"), JSON.stringify(config));
  writeFileSync(join(folder, "alerts.yml"), read("prometheus/alerts.yml"));

  await supervisor.start([
    {
      name: "alertmanager",
      file: "/usr/sbin/chroot",
      env: {},
      args: [
        ...[root, "/usr/bin/prometheus-alertmanager", "--config.file=/etc/alertmanager/alertmanager.yml"],
        ...["--cluster.listen-address=", `--web.listen-address=${alertmanager}`],
      ],
      isReady: () => answersOk(`http://${alertmanager}/-/ready`),
    },
    {
      name: "prometheus",
      file: await toolPath("prometheus", ["prometheus"]),
      cwd: folder,
      env: {},
      args: ["--config.file=prometheus.yml", `--web.listen-address=${prometheus}`],
      isReady: () => answersOk(`http://${prometheus}/-/ready`),
    },
    {
      name: "erp-ingest",
      file: process.execPath,
      args: [main("services/erp-ingest")],
      env: {
        SHELFSYNC_DATABASE_URL: `postgres://${nothing}/shop`,
        SHELFSYNC_KAFKA_BROKERS: nothing,
        SHELFSYNC_HEALTH_HOST: "127.0.0.1",
        SHELFSYNC_HEALTH_PORT: service.split(":")[1],
      },
      isReady: () => answersOk(`http://${service}/healthz`),
    },
  ]);
});
afterAll(() => cleanup.disposeAsync());

const expectMessage = (receiver: string, title: string, text: string) =>
  waitFor(
    () => expect(received).toContainEqual({ receiver, title, text: expect.stringContaining(text) }),
    600_000,
  );

// The rule does not list erp-ingest among those that must exist, so only its own metric can name it.
test.concurrent("a service that cannot reach Postgres raises an urgent alert, with its advice", async () => {
  for (const text of ["No replica of erp-ingest is ready", "See docs/production/monitoring.md#health"])
    await expectMessage("urgent", "ShelfsyncServiceDown is firing (critical)", text);
});

test.concurrent("lesser alerts are routine, and a cause mutes only its own consequence", async () => {
  const alert = (alertname: string, severity: string, labels = {}) => ({
    labels: { alertname, severity, ...labels },
    annotations: { summary: `about ${Object.values(labels)}` },
  });
  const alerts = [
    alert("ShelfsyncConsumerStuck", "critical", { group: "stock" }),
    alert("ShelfsyncConsumerBehind", "warning", { group: "stock" }),
    alert("ShelfsyncConsumerBehind", "warning", { group: "prices" }),
    alert("ShelfsyncAnotherWriter", "info"),
  ];
  const headers = { "content-type": "application/json" };
  await fetch(`http://${alertmanager}/api/v2/alerts`, {
    method: "POST",
    headers,
    body: JSON.stringify(alerts),
  });
  await expectMessage("urgent", "ShelfsyncConsumerStuck is firing (critical)", "about stock");
  await expectMessage("routine", "ShelfsyncAnotherWriter is firing (info)", "about");
  await expectMessage("routine", "ShelfsyncConsumerBehind is firing (warning)", "about prices");
  expect(received.filter(({ text }) => text.includes("about stock"))).toHaveLength(1);
});
