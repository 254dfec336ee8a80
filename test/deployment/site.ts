// Where the trial happens: a folder, loopback ports, and a private certificate authority.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";

import { logFile, prepareHome, runFile } from "../../deploy/local/src/home";
import { Ports } from "../../deploy/local/src/ports";
import { Log } from "../../deploy/local/src/processes/log";
import { Supervisor } from "../../deploy/local/src/processes/supervisor";
import { fetchPrograms } from "./programs";

export const ADMIN_PASSWORD = "the-platform-team-s";

const SERVERS = ["postgres", "pooler", "kafka", "controller", "registry", "connect", "sandbox"];

/** The authority, and one certificate for 127.0.0.1 that all servers show. */
function makeCertificates(folder: string): void {
  const script = `
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=authority -keyout ca.key -out ca.pem
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout server.key -out server.pem \\
      -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
    openssl pkcs12 -export -inkey server.key -in server.pem -passout pass:${ADMIN_PASSWORD} -out server.p12
    chmod 644 server.p12`;
  execFileSync("sh", ["-ec", script], { cwd: folder, stdio: "pipe" });
}

export async function prepareSite(home: string, cleanup: AsyncDisposableStack) {
  // The servers run as other users.
  chmodSync(home, 0o711);
  prepareHome(home);
  const [tls, desk, bin, cluster] = ["tls", "desk", "bin", "cluster"].map((name) => join(home, name));
  for (const folder of [tls, desk, bin, cluster, runFile(home, "tmp")]) mkdirSync(folder);
  makeCertificates(tls);
  const ports = new Ports();
  for (const name of SERVERS) await ports.take(name);
  const deaths: string[] = [];
  const supervisor = new Supervisor({
    openLog: (name) => new Log(logFile(home, name), Infinity),
    onChange: () => undefined,
    onNotice: (notice) => deaths.push(notice),
  });
  cleanup.defer(() => supervisor.stop());
  const ca = readFileSync(join(tls, "ca.pem"));
  return {
    ...{ home, tls, bin, cluster, ports, supervisor, deaths },
    /** The folder in which the guide's reader works. */
    desk,
    programs: await fetchPrograms(home),
    addressOf: (server: string) => `127.0.0.1:${ports.byName[server]}`,
    logOf: (name: string) => readFileSync(logFile(home, name), "utf8"),
    answersOverTls: (url: string) =>
      new Promise<boolean>((resolve) => {
        const request = get(url, { ca, signal: AbortSignal.timeout(5000) }, (reply) =>
          resolve(reply.resume().statusCode === 200),
        );
        request.on("error", () => resolve(false));
      }),
  };
}
export type Site = Awaited<ReturnType<typeof prepareSite>>;
