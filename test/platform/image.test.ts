// The Dockerfile as it is, built on a stand-in for its base image. The services run in it with Compose's commands and
// settings, but with addresses on loopback, where there is a Postgres and nothing else.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { Ports } from "@shelfsync/local-stack";

import { checkout, services } from "../../apps/cli/src/stack/programs";
import { answersOk } from "../../deploy/local/src/processes/probes";
import { startLonePostgres } from "../stack/lone-postgres";
import { openScratch } from "../stack/scratch";
import { toolPath } from "../stack/tools";
import { waitFor } from "../stack/wait-for";
import { IN_CHROOT, openBuildah } from "./buildah";

const OPERATOR_KEY = "ab".repeat(32);

const cleanup = new AsyncDisposableStack();
const { folder, supervisor } = openScratch(cleanup, "image");
const ports = new Ports();
let buildah: Awaited<ReturnType<typeof openBuildah>>;
let container: string, entrypoint: string[], compose, addresses: Record<string, string>;

beforeAll(async () => {
  buildah = await openBuildah(folder);
  const [, base] = /^FROM (\S+)/.exec(readFileSync(join(checkout, "Dockerfile"), "utf8"));
  await buildah.assembleBase(`docker.io/library/${base}`);
  await buildah.build("shelfsync:local", checkout);
  container = await buildah.from("localhost/shelfsync:local");
  entrypoint = JSON.parse(await buildah.run("inspect", container)).OCIv1.config.Entrypoint;

  const env = {
    ...{ POSTGRES_PASSWORD: "a", GRAFANA_PASSWORD: "b", SHELFSYNC_OPERATOR_KEY: OPERATOR_KEY },
    SHELFSYNC_ENCRYPTION_KEYS: Buffer.alloc(32).toString("base64"),
  };
  const args = ["--file=deploy/compose/compose.yaml", "--env-file=/dev/null", "config", "--format=json"];
  const program = await toolPath("docker-compose", ["docker-compose"]);
  compose = JSON.parse((await promisify(execFile)(program, args, { cwd: checkout, env })).stdout).services;
  const { databaseUrl, kafkaBrokers, registryUrl, connectUrl } = await startLonePostgres(cleanup);
  addresses = {
    SHELFSYNC_DATABASE_URL: databaseUrl,
    SHELFSYNC_KAFKA_BROKERS: kafkaBrokers.join(),
    SHELFSYNC_REGISTRY_URL: registryUrl,
    SHELFSYNC_CONNECT_URL: connectUrl,
    SHELFSYNC_SANDBOX_URL: connectUrl,
    SHELFSYNC_HEALTH_HOST: "127.0.0.1",
    SHELFSYNC_HTTP_HOST: "127.0.0.1",
  };
});
afterAll(() => cleanup.disposeAsync());

const inImage = (...command: string[]) => buildah.run("run", ...IN_CHROOT, container, "--", ...command);

async function serve(name: string) {
  const [healthPort, httpPort] = [await ports.take(`${name}-health`), await ports.take(`${name}-http`)];
  const { environment, command, healthcheck } = compose[name];
  const settings = {
    ...environment,
    ...addresses,
    SHELFSYNC_HEALTH_PORT: healthPort,
    SHELFSYNC_HTTP_PORT: httpPort,
  };
  const flags = Object.entries(settings).map(([key, value]) => `--env=${key}=${value}`);
  await supervisor.start([
    {
      ...buildah.command("run", ...IN_CHROOT, ...flags, container, "--", ...entrypoint, ...command),
      name,
      isReady: () => answersOk(`http://127.0.0.1:${healthPort}/healthz`),
    },
  ]);
  return {
    url: `http://127.0.0.1:${httpPort}`,
    says: (text: string) =>
      waitFor(() => expect(readFileSync(join(folder, `${name}.log`), "utf8")).toContain(text), 180_000),
    checkHealth: () => inImage(...healthcheck.test.slice(1).map((arg) => arg.replace("9464", healthPort))),
  };
}

test("its user is not root, cannot change the code, and can write Connect's passwords", async () => {
  expect(await inImage("id", "-u")).toBe("1000");
  await expect(inImage("touch", entrypoint[1])).rejects.toThrow("Permission denied");
  await inImage("touch", "/var/lib/shelfsync/connect-secrets/trial");
});

test("the API answers from Postgres, serves the console, and passes Compose's health check", async () => {
  const api = await serve("api");
  await api.says('"started"');
  await api.checkHealth();
  const tenants = await fetch(`${api.url}/v1/tenants`, {
    headers: { authorization: `Bearer ${OPERATOR_KEY}` },
  });
  expect(tenants.status).toBe(200);
  expect(await (await fetch(api.url)).text()).toContain("<script");
});

test.each(services.filter((name) => name !== "api"))(
  "%s loads, and is not healthy without Kafka",
  async (name) => {
    const service = await serve(name);
    await service.says("waiting for Kafka");
    await expect(service.checkHealth()).rejects.toMatchObject({ code: 1 });
  },
);
