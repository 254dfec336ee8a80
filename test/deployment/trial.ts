// Follows docs/deploy.md, by its own code blocks, on secured servers that start empty. See `npm run check:deployment`.
import { copyFileSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runInThisContext } from "node:vm";

import { once } from "es-toolkit";

import { waitFor } from "../stack/wait-for";
import { auditAcls, parseAcls } from "./acl-audit";
import { checkout, openShell, readGuide } from "./guide";
import { registryUrlOf, startConnect, startKafka, startRegistry } from "./kafka";
import { assembleImage, runHook, serviceNames, startServices } from "./pods";
import { startPooler, startPostgres } from "./postgres";
import { installCommands } from "./programs";
import { ADMIN_PASSWORD, prepareSite, type Site } from "./site";
import { addErpSource, awaitOffer, cliOf, followTutorial, startSandbox } from "./trade";

type Shell = ReturnType<typeof openShell>;

const AS_ADMIN = '--bootstrap-server "$BROKERS" --command-config admin.properties';

const say = (text: string) =>
  process.stderr.write(`${String(Math.round(process.uptime())).padStart(4)} s  ${text}\n`);

/** Of checks that the later steps do not hang on, so that one run shows them all. */
const failures: string[] = [];

async function verify(check: () => unknown): Promise<void> {
  try {
    await check();
  } catch (error) {
    failures.push(error.message);
    say(`Failed: ${error.message}`);
  }
}

/** What the reader has before the first step, and their own values for its variables. */
function sitDown(site: Site, firstStep: string): Shell {
  const { desk, tls, bin, cluster, addressOf } = site;
  copyFileSync(join(tls, "ca.pem"), join(desk, "ca.pem"));
  for (const folder of ["deploy", "examples"]) symlinkSync(join(checkout, folder), join(desk, folder));
  writeFileSync(join(bin, "shelfsync"), `#!/bin/sh\nexec node '${cliOf(site)}' "$@"\n`, { mode: 0o755 });
  const settings = {
    SHELFSYNC_KAFKA_REPLICATION_FACTOR: 1,
    SHELFSYNC_SANDBOX_URL: `http://${addressOf("sandbox")}`,
  };
  writeFileSync(join(cluster, "overrides.json"), JSON.stringify({ settings }));
  const variables = {
    POSTGRES: addressOf("postgres"),
    ADMIN_URL: `postgres://postgres:${ADMIN_PASSWORD}@${addressOf("postgres")}/postgres?sslmode=verify-full&sslrootcert=ca.pem`,
    POOLER: addressOf("pooler"),
    BROKERS: addressOf("kafka"),
    REGISTRY_URL: registryUrlOf(site),
    CONNECT_URL: `https://${addressOf("connect")}`,
    IMAGE: "unused",
    API_URL: "http://127.0.0.1",
    FEED_URL: "http://127.0.0.1",
  };
  expect(firstStep.match(/^\w+(?==)/gm)).toEqual(Object.keys(variables));
  return openShell(desk, {
    ...variables,
    HOME: desk,
    NODE_COMPILE_CACHE: join(desk, ".cache"),
    PATH: installCommands(site.programs, bin, cluster),
  });
}

async function deploy(site: Site): Promise<Shell> {
  const [addresses, ...steps] = readGuide();
  const shell = sitDown(site, addresses.code("sh"));
  say("Starting Postgres, Kafka and the registry");
  const postgresSettings = steps.map((step) => step.code("ini")).join("");
  // Not needed until the install, which is where their failure shows.
  const later = Promise.all([startRegistry(site), assembleImage(site).then(() => startSandbox(site))]);
  later.catch(() => undefined);
  await Promise.all([startPostgres(site, postgresSettings), startKafka(site)]);

  // What a step leaves to the platform, by a word of its title.
  const afterwards = {
    PgBouncer: () => startPooler(site),
    Connect: () => startConnect(site),
    Install: async () => {
      await later;
      const before = await runHook(site, "test");
      await verify(() =>
        expect(before.output).toMatch(
          /^failed +postgres.migrations[^]*^failed +kafka.topics[^]*^failed +connect.connectors[^]*^failed +registry.subjects/m,
        ),
      );
      expect(await runHook(site, "pre-install")).toMatchObject({ failure: undefined });
      // erp-ingest comes later, so that Connect has to make a source's topic itself.
      await startServices(
        site,
        serviceNames(site).filter((name) => name !== "erp-ingest"),
      );
    },
    doctor: async () => {
      const { failure, output } = await runHook(site, "test");
      say(`The doctor says:\n${output}`);
      await verify(() => expect(failure).toBeUndefined());
      await verify(() =>
        expect(output.match(/^warning +\S+/gm)).toEqual([expect.stringContaining("kafka.replication")]),
      );
    },
  };
  for (const { title, code } of steps) {
    say(title);
    await shell(code("sh"));
    await Object.entries(afterwards).find(([word]) => title.includes(word))?.[1]();
  }
  return shell;
}

async function trade(site: Site, shell: Shell): Promise<void> {
  say("The tutorial, and a change of stock");
  await shell(`SHELFSYNC_API_URL=http://${site.addressOf("api")} SHELFSYNC_API_KEY=$OPERATOR_KEY`);
  await followTutorial(site, shell);
  await shell("shelfsync stock set --tenant teashop sku=KETTLE warehouse=main onHand:=12");
  await awaitOffer(shell, "KETTLE", 12);

  say("A source that follows an ERP's database");
  await addErpSource(site, shell, 77);
  await verify(() =>
    waitFor(() => expect(site.logOf("connect")).toMatch(/Created topic.*shelfsync\.erp\./), 30_000, 1000),
  );
  await startServices(site, ["erp-ingest"]);
  await awaitOffer(shell, "MUG", 77);
  await shell("shelfsync erp remove trade --tenant teashop");
}

async function audit(site: Site, shell: Shell): Promise<void> {
  say("Every ACL was used, nothing was refused, and no process ended");
  const acls = parseAcls(await shell(`kafka-acls.sh ${AS_ADMIN} --list`));
  expect(acls.length).toBeGreaterThan(0);
  await verify(() =>
    waitFor(
      () => expect(auditAcls(acls, site.logOf("kafka"))).toEqual({ denied: [], unused: [] }),
      20_000,
      1000,
    ),
  );
  await verify(() => expect(site.logOf("postgres").match(/.*permission denied.*/g)).toBeNull());
  await verify(() => expect(site.deaths).toEqual([]));

  say("The doctor finds a spoilt topic and missing rights");
  await shell(`
    kafka-configs.sh ${AS_ADMIN} --alter --topic shelfsync.stock.desired.v1 --add-config cleanup.policy=delete
    kafka-acls.sh ${AS_ADMIN} --remove --force --allow-principal User:shelfsync --resource-pattern-type prefixed \\
      --operation Read --group shelfsync. --topic shelfsync.`);
  const { failure, output } = await runHook(site, "test");
  expect(failure).toContain("exited with code 1");
  for (const found of ["No Read on shelfsync.", "No Read on the groups", "cleanup.policy is not compact"])
    expect(output).toContain(found);
}

test("the guide leads to a deployment that passes the doctor, and sells", async () => {
  const home = mkdtempSync(join(tmpdir(), "shelfsync-deployment-"));
  say(`Working in ${home}, which stays if a check fails`);
  const cleanup = new AsyncDisposableStack();
  // The servers have process groups of their own, so a Ctrl-C does not reach them. Jest's `process` gets no signals.
  const real: NodeJS.Process = runInThisContext("process");
  const stop = once(() => cleanup.disposeAsync());
  for (const signal of ["SIGINT", "SIGTERM"])
    real.on(signal, () => void stop().finally(() => real.exit(130)));
  try {
    const site = await prepareSite(home, cleanup);
    const shell = await deploy(site);
    await verify(() => trade(site, shell));
    await audit(site, shell);
    expect(failures).toEqual([]);
  } finally {
    await stop();
  }
  rmSync(home, { recursive: true });
});
