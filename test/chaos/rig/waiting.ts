import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";

/** Aborted by Ctrl-C or a failure of the run itself. Every wait then ends. */
export const ending = new AbortController();
setMaxListeners(0, ending.signal);

const PATIENCE_MS = 120_000;

export const sleep = (ms: number): Promise<void> =>
  setTimeout(Math.max(0, ms), undefined, { signal: ending.signal });

/** Repeats the work until it stops throwing, as it may while what it needs is down. */
export async function persist<T>(what: string, work: () => Promise<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(250)) {
    try {
      return await work();
    } catch (error) {
      if (Date.now() > deadline) throw new Error(`Gave up on ${what}: ${String(error)}`, { cause: error });
    }
  }
}

/** Says whether it came true in time. A check that throws is asked again. */
export async function within(
  timeoutMs: number,
  check: () => Promise<boolean>,
  intervalMs = 250,
): Promise<boolean> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(intervalMs))
    if (await check().catch(() => false)) return true;
  return false;
}

export function until(what: string, check: () => Promise<boolean>): Promise<void> {
  return persist(`waiting until ${what}`, async () => {
    if (!(await check())) throw new Error("it is not so");
  });
}

/** Runs work for one key in the order in which it was asked for. */
export class KeyedQueue {
  readonly #last = new Map<string, Promise<unknown>>();

  run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work);
    this.#last.set(key, result);
    return result;
  }
}
