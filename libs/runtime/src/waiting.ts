import { setTimeout } from "node:timers/promises";

import type { Log } from "./log";

/** Returns early, without throwing, when the signal aborts. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(Math.max(0, ms), undefined, { signal }).catch(() => undefined);
}

/** A sleep that others can cut short. A ring with nobody asleep ends the next sleep, so none is lost. */
export class Alarm {
  #rung = false;
  #wake: (() => void) | undefined;

  ring(): void {
    this.#rung = true;
    this.#wake?.();
  }

  async sleep(ms: number, signal: AbortSignal): Promise<void> {
    if (!this.#rung && !signal.aborted) {
      // Not by aborting a timer, which builds an error with its stack at every ring.
      const { promise, resolve } = Promise.withResolvers<undefined>();
      const wake = (this.#wake = () => resolve(undefined));
      const timer = globalThis.setTimeout(wake, Math.max(0, ms));
      signal.addEventListener("abort", wake);
      await promise;
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
    }
    this.#rung = false;
  }
}

/** Doubles with each failure. `jitter`, from 0 to 1, takes up to a quarter off so that retries spread out. */
export function backoffMs(
  failures: number,
  firstMs: number,
  longestMs: number,
  jitter = Math.random(),
): number {
  return Math.min(longestMs, firstMs * 2 ** (failures - 1)) * (1 - jitter / 4);
}

/** Takes up to a quarter off, so that the timers of accounts that started together drift apart. */
export function spreadMs(ms: number): number {
  return backoffMs(1, ms, ms);
}

export interface Loop {
  readonly name: string;
  readonly log: Log;
  readonly signal: AbortSignal;
  readonly alarm?: Alarm;
}

/** Runs `step` until the signal aborts, waiting as many milliseconds as it returns. A failure backs off. */
export async function repeat(
  { name, log, signal, alarm = new Alarm() }: Loop,
  step: () => Promise<number>,
): Promise<void> {
  const stopped = (): boolean => signal.aborted;
  let failures = 0;
  while (!stopped()) {
    try {
      const delayMs = await step();
      failures = 0;
      if (delayMs > 0) await alarm.sleep(delayMs, signal);
    } catch (error) {
      if (stopped()) return;
      log.error({ err: error }, `${name} failed and will be retried`);
      failures += 1;
      await sleep(backoffMs(failures, 200, 10_000), signal);
    }
  }
}
