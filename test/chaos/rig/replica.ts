import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";

import { request } from "./http.ts";
import { until } from "./waiting.ts";

/** Ends a service whose chaos run was killed, and so could not stop it. */
const LIFELINE = "data:text/javascript,process.stdin.on('end',()=>process.exit(1)).resume()";
const RESTART_MS = 1000;

export interface ReplicaOptions {
  readonly service: string;
  readonly script: string;
  readonly env: NodeJS.ProcessEnv;
  readonly logFile: string;
}

/** One process of a service. If it ends unasked it comes back, as under any supervisor. */
export class Replica {
  readonly service: string;
  readonly healthUrl: string;
  readonly httpUrl: string;
  readonly #options: ReplicaOptions;
  #child: ChildProcess | undefined;
  #restart: NodeJS.Timeout | undefined;
  #isRetired = false;
  #crashes = 0;

  constructor(options: ReplicaOptions) {
    this.#options = options;
    this.service = options.service;
    this.healthUrl = `http://127.0.0.1:${options.env.SHELFSYNC_HEALTH_PORT}`;
    this.httpUrl = `http://127.0.0.1:${options.env.SHELFSYNC_HTTP_PORT}`;
  }

  async start(): Promise<void> {
    this.#spawn();
    await this.ready();
  }

  ready(): Promise<void> {
    return until(
      `${this.service} is ready`,
      async () => (await request("GET", `${this.healthUrl}/readyz`)).status === 200,
    );
  }

  /** Says whether there was a process to get it. */
  signal(signal: NodeJS.Signals): boolean {
    return this.#child?.kill(signal) ?? false;
  }

  async stop(signal: "SIGTERM" | "SIGKILL"): Promise<boolean> {
    clearTimeout(this.#restart);
    const child = this.#child;
    this.#child = undefined;
    if (!child) return false;
    const ended = once(child, "exit");
    child.kill(signal);
    child.kill("SIGCONT");
    await ended;
    return true;
  }

  /** For good: a fault that is still under way cannot start it again. */
  async retire(signal: "SIGTERM" | "SIGKILL"): Promise<void> {
    this.#isRetired = true;
    await this.stop(signal);
  }

  /** How often it has ended unasked since this was last called. A start may fail, as while Kafka is down. */
  takeCrashes(): number {
    const crashes = this.#crashes;
    this.#crashes = 0;
    return crashes;
  }

  #spawn(): void {
    if (this.#child || this.#isRetired) return;
    const { script, env, logFile } = this.#options;
    const log = openSync(logFile, "a");
    const earlierBytes = fstatSync(log).size;
    // A group of its own keeps the terminal's Ctrl-C away.
    const child = spawn(process.execPath, ["--import", LIFELINE, script], {
      env,
      detached: true,
      stdio: ["pipe", log, log],
    });
    closeSync(log);
    this.#child = child;
    child.once("exit", () => {
      if (this.#child !== child) return;
      this.#child = undefined;
      if (readFileSync(logFile).includes('"msg":"started"', earlierBytes)) this.#crashes++;
      this.#restart = setTimeout(() => this.#spawn(), RESTART_MS);
    });
  }
}
