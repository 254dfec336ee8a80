// Keeps processes running. One that dies returns after a growing pause; one that keeps dying before it
// was ever ready fails the start instead. They stop in the reverse of the order in which they started.
import { setTimeout as delay } from "node:timers/promises";

import { StackError } from "../stack-error";
import { type Command, type Ending, launch } from "./launch";
import type { Log } from "./log";
import { type ProcessRecord, stopProcesses } from "./stop";

export interface Daemon extends Command {
  readonly isReady: () => Promise<boolean>;
  readonly healthUrl?: string;
}

export const isDaemon = (command: Command): command is Daemon => "isReady" in command;

export interface SupervisorOptions {
  readonly openLog: (name: string) => Log;
  /** Called at once when a process starts or ends, so that a successor can find every one. */
  readonly onChange: (running: ProcessRecord[], restarting: string[]) => void;
  readonly onNotice: (text: string) => void;
  readonly startTimeoutMs?: number;
  readonly firstBackoffMs?: number;
}

const START_TIMEOUT_MS = 180_000;
const STOP_TIMEOUT_MS = 20_000;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 10_000;
/** After running this long, a process's earlier deaths are forgotten. */
const STABLE_MS = 15_000;
const MAX_DEATHS_BEFORE_READY = 4;

export class Supervisor {
  private readonly running = new Map<string, ProcessRecord>();
  private readonly restarting = new Set<string>();
  private readonly lifetimes: Promise<unknown>[] = [];
  private readonly stopping = new AbortController();
  private nextTier = 0;

  constructor(private readonly options: SupervisorOptions) {}

  /** Starts the daemons together, at once, and resolves when all are ready. */
  async start(daemons: readonly Daemon[]): Promise<void> {
    this.stopping.signal.throwIfAborted();
    const tier = this.nextTier++;
    await Promise.all(
      daemons.map((daemon) => {
        const log = this.options.openLog(daemon.name);
        const deaths: Ending[] = [];
        const lifetime = this.keepRunning(daemon, tier, log, deaths);
        this.lifetimes.push(lifetime);
        return Promise.race([lifetime, this.untilReady(daemon, log, deaths)]);
      }),
    );
    this.stopping.signal.throwIfAborted();
  }

  /** Runs a command that has to succeed. */
  async run(command: Command): Promise<void> {
    this.stopping.signal.throwIfAborted();
    const log = this.options.openLog(command.name);
    const lifetime = this.runOnce(command, this.nextTier++, log, 0);
    this.lifetimes.push(lifetime);
    const timeoutMs = this.options.startTimeoutMs ?? START_TIMEOUT_MS;
    const tooLate = { succeeded: false, how: `did not finish in ${timeoutMs / 1000} s` };
    const ending = await Promise.race([lifetime, delay(timeoutMs, tooLate, { ref: false })]);
    this.stopping.signal.throwIfAborted();
    if (!ending.succeeded) throw failure(command, ending.how, log);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await stopProcesses([...this.running.values()]);
    await Promise.allSettled(this.lifetimes);
  }

  private async runOnce(command: Command, tier: number, log: Log, restarts: number): Promise<Ending> {
    const { name, stopSignal = "SIGTERM", stopTimeoutMs = STOP_TIMEOUT_MS } = command;
    const healthUrl = isDaemon(command) ? command.healthUrl : undefined;
    const { identity, ended } = launch(command, log);
    if (identity) {
      this.running.set(name, { ...identity, name, tier, stopSignal, stopTimeoutMs, restarts, healthUrl });
      this.restarting.delete(name);
      this.announce();
    }
    const ending = await ended;
    log.close();
    this.running.delete(name);
    if (isDaemon(command) && !this.isStopping()) this.restarting.add(name);
    this.announce();
    return ending;
  }

  private async keepRunning(daemon: Daemon, tier: number, log: Log, deaths: Ending[]): Promise<void> {
    const firstBackoffMs = this.options.firstBackoffMs ?? FIRST_BACKOFF_MS;
    let backoffMs = firstBackoffMs;
    for (let restarts = 0; !this.isStopping(); restarts++) {
      const startedAt = Date.now();
      const ending = await this.runOnce(daemon, tier, log, restarts);
      if (this.isStopping()) return;
      if (deaths.length < MAX_DEATHS_BEFORE_READY) deaths.push(ending);
      if (Date.now() - startedAt >= STABLE_MS) backoffMs = firstBackoffMs;
      this.options.onNotice(`${daemon.name} ${ending.how}; starting it again in ${backoffMs} ms`);
      await delay(backoffMs, undefined, { signal: this.stopping.signal }).catch(() => undefined);
      backoffMs = Math.min(backoffMs * 2, MAX_BACKOFF_MS);
    }
  }

  private async untilReady(daemon: Daemon, log: Log, deaths: readonly Ending[]): Promise<void> {
    const timeoutMs = this.options.startTimeoutMs ?? START_TIMEOUT_MS;
    const deadline = Date.now() + timeoutMs;
    while (!(await daemon.isReady())) {
      const lastAllowedDeath = deaths[MAX_DEATHS_BEFORE_READY - 1];
      if (lastAllowedDeath) throw failure(daemon, `${lastAllowedDeath.how} before it was ready`, log);
      if (Date.now() >= deadline) throw failure(daemon, `was not ready after ${timeoutMs / 1000} s`, log);
      await delay(100, undefined, { signal: this.stopping.signal });
    }
  }

  private isStopping(): boolean {
    return this.stopping.signal.aborted;
  }

  private announce(): void {
    this.options.onChange([...this.running.values()], [...this.restarting]);
  }
}

function failure({ name }: Command, how: string, log: Log): StackError {
  return new StackError(`${name} ${how}. The end of ${log.file}:\n${log.tail()}`);
}
