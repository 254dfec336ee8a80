import { AsyncLocalStorage } from "node:async_hooks";

export interface Clock {
  /** Never goes back, and is no date. */
  nowMs(): number;
  /** Runs `callback` in a later turn of the event loop. Gives a function that cancels that. */
  after(ms: number, callback: () => void): () => void;
}

/** A timer serves many accounts, so it must not continue the trace of the one that set it. */
const outsideAnyTrace = AsyncLocalStorage.snapshot();

export const systemClock: Clock = {
  nowMs: () => performance.now(),
  after(ms, callback) {
    if (ms <= 0) {
      const immediate = outsideAnyTrace(setImmediate, callback);
      return () => clearImmediate(immediate);
    }
    const timeout = outsideAnyTrace(() => setTimeout(callback, Math.ceil(ms)));
    return () => clearTimeout(timeout);
  },
};
