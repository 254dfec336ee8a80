// The platform team's Postgres and PgBouncer, which take only TLS.
import {
  appendFileSync,
  chownSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

import { acceptsConnections } from "../../deploy/local/src/processes/probes";
import { ask } from "../../deploy/local/src/tools/setup";
import { ADMIN_PASSWORD, type Site } from "./site";

/** A folder of the server's user, with the certificates and these files. */
function serverFolder({ home, tls, programs }: Site, name: string, files: Record<string, string>): string {
  const folder = join(home, name);
  mkdirSync(folder, { mode: 0o700 });
  for (const file of ["ca.pem", "server.pem", "server.key"])
    copyFileSync(join(tls, file), join(folder, file));
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  const user = programs.serverUser;
  if (user)
    for (const file of ["", ...readdirSync(folder)]) chownSync(join(folder, file), user.uid, user.gid);
  return folder;
}

/** With Postgres's defaults, but for the guide's `settings`. */
export async function startPostgres(site: Site, settings: string): Promise<void> {
  const { supervisor, programs, ports } = site;
  const cwd = serverFolder(site, "postgres", { password: ADMIN_PASSWORD });
  const command = (program: string, ...args: string[]) => ({
    ...{ name: "postgres", file: join(programs.postgresBin, program), args },
    ...{ cwd, user: programs.serverUser, env: { LC_ALL: "C" } },
  });
  await supervisor.run(
    command(
      "initdb",
      "-D",
      "data",
      "-U",
      "postgres",
      "--pwfile=password",
      "--encoding=UTF8",
      "--locale=C.UTF-8",
      "--no-sync",
    ),
  );
  writeFileSync(join(cwd, "data/pg_hba.conf"), "hostssl all all 127.0.0.1/32 scram-sha-256\n");
  const own = [
    ...["listen_addresses = '127.0.0.1'", `port = ${ports.byName.postgres}`, "unix_socket_directories = ''"],
    ...["ssl = on", "ssl_cert_file = '../server.pem'", "ssl_key_file = '../server.key'"],
  ];
  appendFileSync(join(cwd, "data/postgresql.conf"), `${own.join("\n")}\n${settings}`);
  const probe = ["-h", "127.0.0.1", "-p", String(ports.byName.postgres), "-U", "postgres"];
  const isReady = async () => (await ask(join(programs.postgresBin, "pg_isready"), probe)) !== undefined;
  await supervisor.start([{ ...command("postgres", "-D", "data"), stopSignal: "SIGINT", isReady }]);
}

/** From the two files that the guide has written. */
export async function startPooler(site: Site): Promise<void> {
  const { supervisor, programs, ports, desk } = site;
  const own = [
    ...["listen_addr = 127.0.0.1", `listen_port = ${ports.byName.pooler}`, "unix_socket_dir ="],
    ...[
      "client_tls_sslmode = require",
      "client_tls_cert_file = server.pem",
      "client_tls_key_file = server.key",
    ],
  ];
  const cwd = serverFolder(site, "pooler", {
    "pgbouncer.ini": `${readFileSync(join(desk, "pgbouncer.ini"), "utf8")}${own.join("\n")}\n`,
    "userlist.txt": readFileSync(join(desk, "userlist.txt"), "utf8"),
  });
  await supervisor.start([
    {
      ...programs.pgbouncer,
      ...{ name: "pooler", args: ["pgbouncer.ini"], cwd, user: programs.serverUser, stopSignal: "SIGINT" },
      isReady: () => acceptsConnections(ports.byName.pooler),
    },
  ]);
}
