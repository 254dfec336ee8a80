import { once } from "node:events";

import type { Service } from "./service";
import { InputError } from "./settings";
import { backoffMs, sleep } from "./waiting";

/**
 * For a service's start: repeats `reach` until it succeeds, and logs why it does not. Meanwhile the service is live,
 * but not ready. Read the settings first, so that a bad one is not kept waiting.
 */
export async function awaitDependency<T>(
  { log, signal }: Pick<Service, "log" | "signal">,
  name: string,
  reach: () => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const stopped = once(signal, "abort").then((): never => {
    throw new Error(`Stopped waiting for ${name}`);
  });
  for (let failures = 1; ; failures++) {
    try {
      return await Promise.race([reach(), stopped]);
    } catch (error) {
      if (error instanceof InputError || signal.aborted) throw error;
      // A name with several addresses fails with no message.
      const { message, code } = error as NodeJS.ErrnoException;
      log.warn({ reason: message || code }, `waiting for ${name}`);
      await sleep(backoffMs(failures, 250, 5000), signal);
    }
  }
}
