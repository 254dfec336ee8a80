const settle = () => new Promise((resolve) => setImmediate(resolve));

/** A `Clock` that moves only when it is told to. */
export class FakeClock {
  #nowMs = 0;
  #timers = new Set();

  nowMs = () => this.#nowMs;

  after = (ms, callback) => {
    const timer = { atMs: this.#nowMs + Math.max(0, ms), callback };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  };

  sleep = (ms) => new Promise((resolve) => this.after(ms, resolve));

  /** Runs each timer that comes due, at its time, and lets promises settle between them. */
  async advance(ms = 0) {
    const untilMs = this.#nowMs + ms;
    for (await settle(); ; await settle()) {
      const next = this.#timers.values().reduce((a, b) => (b.atMs < a.atMs ? b : a), { atMs: Infinity });
      if (next.atMs > untilMs) break;
      this.#timers.delete(next);
      this.#nowMs = next.atMs;
      next.callback();
    }
    this.#nowMs = untilMs;
  }
}
