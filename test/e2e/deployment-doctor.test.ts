import { Ports } from "@shelfsync/local-stack";

import { runCli, stackEnvironment, waitFor } from "../stack";

async function doctor(env = {}) {
  const { exitCode, stdout, stderr } = await runCli(["doctor", "--json"], { env });
  const { findings } = JSON.parse(stdout);
  const checks = (wanted) => [
    ...new Set(findings.filter(({ verdict }) => verdict === wanted).map(({ check }) => check)),
  ];
  return { exitCode, output: stdout + stderr, failed: checks("failed"), ok: checks("ok") };
}

test.concurrent("with no settings the doctor checks the local stack, which passes", async () => {
  // Other tests add connectors, and Connect reassigns its tasks meanwhile.
  await waitFor(async () => {
    const { exitCode, failed, ok } = await doctor();
    expect([exitCode, failed]).toEqual([0, []]);
    expect(ok).toEqual(
      expect.arrayContaining(["postgres.listen", "kafka.rights", "kafka.settings", "registry.compatibility"]),
    );
  });
});

test.concurrent("it finds a database that was never migrated, beside a registry that is down", async () => {
  const env = stackEnvironment();
  const database = Object.assign(new URL(env.SHELFSYNC_DATABASE_URL), { pathname: "/postgres" });
  const { exitCode, output, failed, ok } = await doctor({
    ...env,
    SHELFSYNC_DATABASE_URL: database.href,
    SHELFSYNC_REGISTRY_URL: `http://me:registry-secret@127.0.0.1:${await new Ports().take("unused")}`,
  });
  expect(exitCode).toBe(1);
  expect(failed).toEqual(
    expect.arrayContaining(["postgres.migrations", "postgres.publications", "postgres.slots", "registry"]),
  );
  expect(ok).toEqual(expect.arrayContaining(["postgres.wal-level", "kafka.topics", "connect.plugin"]));
  expect(output).not.toMatch(new RegExp(`registry-secret|${database.password}`));
});
