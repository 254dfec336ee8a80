// A stack of a benchmark's own. Its services start and stop on their own, so that a baseline has the machine to itself.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

import { openPreparedDatabase } from "@shelfsync/catalog";
import { logFile, Ports } from "@shelfsync/local-stack";

import { waitUntil } from "./wait.ts";

export const THIS_CHECKOUT = join(import.meta.dirname, "../../..");
const CLI = "apps/cli/dist/main.js";

const ports = new Ports();

async function callJson(method, url, body, headers = {}) {
  const isFile = Buffer.isBuffer(body);
  const reply = await fetch(url, {
    method,
    headers: {
      ...headers,
      ...(body && { "content-type": `application/${isFile ? "octet-stream" : "json"}` }),
    },
    body: isFile ? body : JSON.stringify(body),
  });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${method} ${url}: ${reply.status} ${text}`);
  return text && JSON.parse(text);
}

class Stack {
  services = new Map();

  constructor(home, local, { checkout, nodeArgs }) {
    Object.assign(this, { home, local, checkout, nodeArgs });
    this.addresses = local.readStatus(home);
    this.environment = local.readEnvironment(home);
    this.database = openPreparedDatabase("bench", this.environment);
  }

  sandbox = (method, path, body) => callJson(method, `${this.addresses.sandboxUrl}/_sandbox/${path}`, body);
  connect = (method, path, body) => callJson(method, this.addresses.connectUrl + path, body);
  api = (method, path, body) =>
    callJson(method, `${this.apiUrl}/v1${path}`, body, { authorization: `Bearer ${this.addresses.apiKey}` });

  get processes() {
    return [...this.local.readStatus(this.home).processes, ...this.services.values()];
  }

  migrate() {
    return promisify(execFile)(process.execPath, [join(this.checkout, CLI), "migrate"], {
      env: this.environment,
    });
  }

  async startServices(settings = {}, names = readdirSync(join(this.checkout, "services"))) {
    const absent = names.filter((name) => !this.services.has(name));
    await Promise.all(absent.map((name) => this.#startService(name, settings)));
  }

  async #startService(name, settings) {
    const [healthPort, httpPort] = [await ports.take(name), await ports.take(`${name}-http`)];
    const httpUrl = `http://127.0.0.1:${httpPort}`;
    if (name === "api") this.apiUrl = httpUrl;
    const log = openSync(logFile(this.home, name), "a");
    const child = spawn(process.execPath, [join(this.checkout, CLI), "serve", name], {
      stdio: ["ignore", log, log],
      // None of the caller's settings, which may name real servers.
      env: {
        ...this.environment,
        BENCH_HOME: this.home,
        // `serve` starts Node afresh, without its arguments.
        NODE_OPTIONS: this.nodeArgs.map((arg) => JSON.stringify(arg)).join(" "),
        SHELFSYNC_HEALTH_HOST: "127.0.0.1",
        SHELFSYNC_HEALTH_PORT: healthPort,
        SHELFSYNC_HTTP_HOST: "127.0.0.1",
        SHELFSYNC_HTTP_PORT: httpPort,
        SHELFSYNC_PUBLIC_URL: httpUrl,
        ...settings,
      },
    });
    this.services.set(name, { name, pid: child.pid, child, exited: once(child, "exit") });
    await waitUntil(`${name} is ready`, async () => {
      if (child.exitCode !== null) throw new Error(`${name} exited with ${child.exitCode}.`);
      return (await fetch(`http://127.0.0.1:${healthPort}/readyz`).catch(() => undefined))?.ok;
    });
  }

  async stopServices(signal = "SIGTERM") {
    const services = [...this.services.values()];
    this.services.clear();
    for (const { child } of services) child.kill(signal);
    await Promise.all(services.map(({ exited }) => exited));
  }

  /** Nothing that `work` writes reaches Debezium. */
  async unpublished(work) {
    await this.#publish("catalog", "");
    await this.#publish("events", "");
    await work();
    await this.#publish("catalog", "insert, update, delete");
    await this.#publish("events", "insert, update");
  }

  /** For a baseline, which should not pay for what it does not have. */
  async removeConnector(name) {
    await this.connect("DELETE", `/connectors/shelfsync_${name}`);
    await this.#publish(name, "");
    await waitUntil("the connector has let go of its slot", async () => {
      const active = "SELECT FROM pg_replication_slots WHERE slot_name = $1 AND active";
      return (await this.database.rows(active, [`shelfsync_${name}`])).length === 0;
    });
  }

  #publish(name, operations) {
    return this.database.rows(`ALTER PUBLICATION shelfsync_${name} SET (publish = '${operations}')`);
  }
}

/**
 * Runs `work` on a new stack whose services have not been started, and deletes it afterwards. All but the sandbox is that of
 * `checkout`. The services and the sandbox get `nodeArgs`. `beforeMigrating` may restart Postgres, as nothing uses it yet.
 */
export async function withStack(
  report,
  work,
  { checkout = THIS_CHECKOUT, nodeArgs = [], beforeMigrating } = {},
) {
  const local = createRequire(join(checkout, "package.json"))("@shelfsync/local-stack");
  await using cleanUp = new AsyncDisposableStack();
  let ending;
  const home = mkdtempSync(join(tmpdir(), "shelfsync-bench-"));
  cleanUp.defer(() => rmSync(home, { recursive: true, force: true }));
  cleanUp.defer(() => local.stopStack(home));
  // The work then fails, and must not end the process before the clean-up does.
  const interrupted = () => void (ending = cleanUp.disposeAsync().finally(() => process.exit(130)));
  process.once("SIGINT", interrupted).once("SIGTERM", interrupted);
  cleanUp.defer(() => void process.off("SIGINT", interrupted).off("SIGTERM", interrupted));

  // For profiler.cjs. The sandbox inherits it.
  process.env.BENCH_HOME = home;
  report("Starting a stack");
  const args = [...nodeArgs, join(THIS_CHECKOUT, "apps/sandbox/dist/main.js")];
  await local.startStack({ home, stages: [[{ name: "sandbox", kind: "sandbox", args }]], onNotice: report });
  const stack = new Stack(home, local, { checkout, nodeArgs });
  cleanUp.defer(() => stack.database.close());
  cleanUp.defer(() => stack.stopServices("SIGKILL"));
  await beforeMigrating?.(stack);
  await stack.migrate();
  return await work(stack).finally(() => ending);
}
