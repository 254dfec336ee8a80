import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { Ports } from "../../deploy/local/src/ports";
import { acceptsConnections } from "../../deploy/local/src/processes/probes";
import { debianProgram } from "./debian";
import { openScratch } from "./scratch";

/** PgBouncer in transaction mode, in front of `databaseUrl`. Gives its address, with the same login. */
export async function startPgBouncer(
  cleanup: AsyncDisposableStack,
  databaseUrl: string,
  settings: readonly string[] = [],
): Promise<string> {
  const { folder, supervisor } = openScratch(cleanup, "pgbouncer");
  // It refuses root, and reads its files as the user that it becomes.
  const asUser = process.getuid?.() === 0 ? ["--user", "nobody"] : [];
  if (asUser.length > 0) chmodSync(folder, 0o711);
  const url = new URL(databaseUrl);
  const port = await new Ports().take("pgbouncer");
  const [users, config] = [join(folder, "users"), join(folder, "pgbouncer.ini")];
  writeFileSync(users, `"${url.username}" "${decodeURIComponent(url.password)}"\n`);
  const lines = [
    ...["[databases]", `* = host=${url.hostname} port=${url.port}`, "[pgbouncer]", "pool_mode = transaction"],
    ...["listen_addr = 127.0.0.1", `listen_port = ${port}`, "unix_socket_dir ="],
    ...["auth_type = scram-sha-256", `auth_file = ${users}`, ...settings],
  ];
  writeFileSync(config, `${lines.join("\n")}\n`);

  await supervisor.start([
    {
      ...(await debianProgram("pgbouncer")),
      name: "pgbouncer",
      args: [...asUser, config],
      // Newer versions wait for their clients on SIGTERM.
      stopSignal: "SIGINT",
      isReady: () => acceptsConnections(port),
    },
  ]);
  url.port = String(port);
  return url.href;
}
