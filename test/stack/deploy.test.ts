// These tools need no engine or cluster. They show that the files are well formed, not that anything starts.
import { execFile } from "node:child_process";
import { existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { scaledToPool } from "@shelfsync/catalog";
import { versions } from "@shelfsync/local-stack";
import { parse, parseAllDocuments } from "yaml";

import { toolPath } from "./tools";

const root = join(__dirname, "../..");
const read = (file) => readFileSync(join(root, file), "utf8");
const services = readdirSync(join(root, "services")).toSorted();
const settingsIn = (text) => new Set(text.match(/\bSHELFSYNC_[A-Z_]+/g));

const tools = {};
beforeAll(async () => {
  tools.helm = await toolPath("helm", ["kubernetes-helm"]);
  tools.compose = await toolPath("docker-compose", ["docker-compose"]);
}, 600_000);

async function run(tool, args, variables = {}) {
  const env = { PATH: process.env.PATH, ...variables };
  return (await promisify(execFile)(tool, args, { cwd: root, env })).stdout;
}

/** Postgres's default of 100, less the three that it keeps for superusers. */
const USABLE_CONNECTIONS = 97;
/** For two connectors. Their replication connections count against `max_wal_senders` instead. */
const DEBEZIUM_CONNECTIONS = 6;

/** The most that one process opens. */
function connectionsOf(name, settings) {
  const poolSize = Number(settings.SHELFSYNC_DATABASE_POOL_SIZE ?? 10);
  if (name === "api") return poolSize + scaledToPool(3, { poolSize });
  // The others have one more, for LISTEN or for the migrations.
  return name === "erp-ingest" ? poolSize : poolSize + 1;
}

const withDebezium = (counts) => counts.reduce((sum, count) => sum + count, DEBEZIUM_CONNECTIONS);

describe("Compose", () => {
  const secrets = {
    POSTGRES_PASSWORD: "a",
    GRAFANA_PASSWORD: "b",
    SHELFSYNC_ENCRYPTION_KEYS: "c",
    SHELFSYNC_OPERATOR_KEY: "d",
  };
  const config = async (variables, ...flags) => {
    const args = [
      "--file=deploy/compose/compose.yaml",
      "--env-file=/dev/null",
      ...flags,
      "config",
      "--format=json",
    ];
    return JSON.parse(await run(tools.compose, args, variables)).services;
  };

  test.concurrent(
    "runs every service after the migration, with the versions that the tests use",
    async () => {
      const containers = await config(secrets);
      for (const name of services) {
        expect(containers[name]).toMatchObject({
          command: ["serve", name],
          image: containers.migrate.image,
          depends_on: { migrate: { condition: "service_completed_successfully" } },
        });
      }
      expect(containers.kafka.image).toBe(`apache/kafka:${versions.kafka}`);
      expect(containers.connect.image).toContain(`debezium/connect:${versions.debezium}`);
      expect(containers.sandbox).toBeUndefined();
    },
  );

  test.concurrent("opens ports on loopback alone, and mounts files that exist", async () => {
    const containers = await config(secrets, "--profile=sandbox");
    expect(containers.sandbox.command).toEqual(["serve", "sandbox"]);
    const all = (field) => Object.values(containers).flatMap((container) => container[field] ?? []);
    expect(new Set(all("ports").map((port) => port.host_ip))).toEqual(new Set(["127.0.0.1"]));
    expect(all("volumes").filter(({ type, source }) => type === "bind" && !existsSync(source))).toEqual([]);

    const [providers] = globSync("deploy/grafana/provisioning/dashboards/*.y*ml", { cwd: root });
    expect(containers.grafana.volumes.map(({ target }) => target)).toContain(
      parse(read(providers)).providers[0].options.path,
    );
  });

  test.concurrent("G12: gives Connect its passwords in a volume that only their writers share", async () => {
    const containers = await config(secrets);
    const target = containers.api.environment.SHELFSYNC_CONNECT_SECRETS_DIR;
    const mounts = Object.entries(containers).flatMap(([name, { volumes = [] }]) =>
      volumes
        .filter(({ source }) => source === "connect-secrets")
        .map((volume) => [name, volume.target, volume.read_only ?? false]),
    );
    expect(mounts.sort()).toEqual([
      ["api", target, false],
      ["connect", target, true],
      ["migrate", target, false],
    ]);
    expect(containers.connect.environment).toMatchObject({
      CONNECT_CONFIG_PROVIDERS: "dir",
      CONNECT_CONFIG_PROVIDERS_DIR_PARAM_ALLOWED_PATHS: target,
    });
    expect(read("Dockerfile")).toContain(target);
  });

  test.concurrent("fits Postgres's default connections, while a migration runs", async () => {
    const containers = await config(secrets);
    const counts = [...services, "migrate"].map((name) => connectionsOf(name, containers[name].environment));
    expect(withDebezium(counts)).toBeLessThanOrEqual(USABLE_CONNECTIONS);
  });

  test.concurrent("leads Prometheus to Alertmanager, and gives its receivers their files", async () => {
    const containers = await config(secrets);
    const [{ static_configs: found }] = parse(read("deploy/prometheus/prometheus.yml")).alerting
      .alertmanagers;
    const [host, port] = found[0].targets[0].split(":");
    expect(containers[host].ports[0].target).toBe(Number(port));
    expect(containers[host].configs.map(({ target }) => target)).toEqual(
      parse(read("deploy/alertmanager/alertmanager.yml")).receivers.map(
        (each) => each.slack_configs[0].api_url_file,
      ),
    );
  });

  test.concurrent.each(Object.keys(secrets))("has no default for %s", async (name) => {
    await expect(config({ ...secrets, [name]: "" })).rejects.toThrow(`variable ${name}`);
  });
});

describe("the Helm chart", () => {
  const chart = "deploy/helm/shelfsync";
  const example = "--values=deploy/helm/example-values.yaml";
  const render = async (...flags) =>
    parseAllDocuments(await run(tools.helm, ["template", "shop", chart, ...flags])).map((each) =>
      each.toJS(),
    );
  const namesOf = (objects, kind) =>
    objects.filter((each) => each.kind === kind).map(({ metadata }) => metadata.name.replace("shop-", ""));
  const containerOf = (objects, name) =>
    objects.find((each) => each.spec.template && each.metadata.name === `shop-${name}`).spec.template.spec
      .containers[0];

  test.concurrent("G12: mounts the claim for Connect's passwords only where they are written", async () => {
    const objects = await render(example);
    const hasFolder = (name) => {
      const { env, volumeMounts } = containerOf(objects, name);
      const folder = env.find((each) => each.name === "SHELFSYNC_CONNECT_SECRETS_DIR")?.value;
      return volumeMounts.some(({ mountPath }) => mountPath === folder);
    };
    expect([...services, "migrate"].filter(hasFolder)).toEqual(["api", "migrate"]);
  });

  test.concurrent(
    "fits Postgres's default connections, with every service upgrading and a migration",
    async () => {
      const objects = await render("--set=image.repository=shelfsync,existingSecret=shelfsync");
      const counts = objects
        .filter(({ spec }) => spec.template)
        .map(({ kind, spec: { template, replicas, strategy, minReadySeconds = 0 } }) => {
          const [{ name, env }] = template.spec.containers;
          const each = connectionsOf(name, Object.fromEntries(env.map((one) => [one.name, one.value])));
          if (kind === "Job") return each;
          // Pods that are stopping hold connections too. Unless the rollout waits for them, all old ones may be.
          const waits = minReadySeconds >= template.spec.terminationGracePeriodSeconds;
          const { maxSurge, maxUnavailable } = strategy.rollingUpdate;
          return each * (replicas + (waits ? Math.min(replicas, 2 * maxSurge + maxUnavailable) : replicas));
        });
      expect(counts).toHaveLength(services.length + 1);
      expect(withDebezium(counts)).toBeLessThanOrEqual(USABLE_CONNECTIONS);
    },
  );

  test.concurrent(
    "gives each its own Secret over the shared one, and lets a setting size every pool",
    async () => {
      const objects = await render(example, "--set=settings.SHELFSYNC_DATABASE_POOL_SIZE=10");
      for (const name of [...services, "migrate"]) {
        const { env, envFrom } = containerOf(objects, name);
        expect(envFrom.map(({ secretRef }) => secretRef.name)).toEqual(["shelfsync", `shelfsync-${name}`]);
        expect(env).toContainEqual({ name: "SHELFSYNC_DATABASE_POOL_SIZE", value: "10" });
      }
    },
  );

  test.concurrent("passes lint", async () => {
    expect(await run(tools.helm, ["lint", "--strict", chart, example])).toContain("0 chart(s) failed");
  });

  test.concurrent(
    "runs every service with probes and resources, after a migration with the same settings",
    async () => {
      const objects = await render(
        example,
        "--set=existingConnectSecretsClaim=,settings.SHELFSYNC_DATABASE_POOL_SIZE=10",
        "--set=podMonitor.enabled=true,podMonitor.labels.release=metrics",
      );
      expect(namesOf(objects, "Deployment").toSorted()).toEqual(services);
      expect(namesOf(objects, "Service")).toEqual(["api", "listing-sync"]);
      expect(objects.find(({ kind }) => kind === "PodMonitor").metadata.labels.release).toBe("metrics");
      expect(objects.find(({ kind }) => kind === "Job").metadata.annotations["helm.sh/hook"]).toBe(
        "pre-install,pre-upgrade",
      );
      const { args, env, volumeMounts } = containerOf(objects, "migrate");
      expect(args).toEqual(["migrate"]);
      expect(env).toContainEqual({ name: "SHELFSYNC_KAFKA_TLS", value: "true" });
      for (const name of services) {
        expect(containerOf(objects, name)).toMatchObject({
          ...{ args: ["serve", name], env: expect.arrayContaining(env), volumeMounts },
          livenessProbe: { httpGet: { path: "/healthz" } },
          readinessProbe: { httpGet: { path: "/readyz" } },
          resources: { limits: { memory: "1Gi" } },
        });
      }
    },
  );

  test.concurrent("keeps a service's own values to that service", async () => {
    const own = {
      replicas: 1,
      existingSecret: "orders",
      settings: { SHELFSYNC_VENDOR_TIMEOUT_MS: 1_000_000 },
      resources: { limits: { memory: "2Gi" } },
    };
    const objects = await render(example, `--set-json=services.order-ingest=${JSON.stringify(own)}`);
    const timeout = { name: "SHELFSYNC_VENDOR_TIMEOUT_MS", value: "1000000" };
    expect(containerOf(objects, "order-ingest").env).toContainEqual(timeout);
    expect(containerOf(objects, "order-ingest").resources).toMatchObject({
      ...own.resources,
      requests: { cpu: "100m" },
    });
    const secretsOf = (name) => containerOf(objects, name).envFrom.map(({ secretRef }) => secretRef.name);
    expect(["order-ingest", "stock-sync"].map(secretsOf)).toEqual([
      ["shelfsync", "orders"],
      ["shelfsync", "shelfsync-stock-sync"],
    ]);
    expect(containerOf(objects, "stock-sync").env).not.toContainEqual(timeout);
    expect(containerOf(objects, "stock-sync").resources.limits.memory).toBe("1Gi");
    expect(namesOf(objects, "PodDisruptionBudget")).toContain("stock-sync");
    expect(namesOf(objects, "PodDisruptionBudget")).not.toContain("order-ingest");
  });

  test.concurrent.each([
    ["existingSecret=", "existingSecret"],
    ["image.repository=", "image.repository"],
    ["terminationGracePeriodSeconds=10", "terminationGracePeriodSeconds"],
    ["services.api.replica=3", "replica"],
  ])("refuses %s", async (value, name) => {
    const { stderr } = await render(example, `--set=${value}`).catch((error) => error);
    expect(stderr).toContain(name);
  });
});

test("the deployment files and their page name only settings that the code reads", () => {
  const textOf = (...patterns) =>
    globSync(patterns, { cwd: root, exclude: ["**/*.test.ts"] })
      .map(read)
      .join("\n");
  const known = settingsIn(textOf("{libs,libs/*,services,apps}/*/src/**/*.ts"));
  const used = settingsIn(
    textOf("Dockerfile", "deploy/{compose,helm}/**/*.{yaml,tpl}", "docs/{deploy,production/*}.md"),
  );
  expect(used).toContain("SHELFSYNC_KAFKA_SASL_PASSWORD");
  expect([...used].filter((name) => !known.has(name))).toEqual([]);
});
