import type { Clock } from "./time";

export interface Rate {
  readonly count: number;
  readonly perMs: number;
}

export interface BucketRate extends Rate {
  readonly burst: number;
}

/** A call that has to wait was not counted. */
interface Allowance {
  readonly waitMs: number;
  readonly remaining: number;
}

// Without it, a call exactly on schedule can be refused by a rounding error.
const TOKEN_TOLERANCE = 1e-9;

/** One account's limits. Rates are the vendor's; waits are in real time. */
export class Limits {
  private readonly windows = new Map<string, number[]>();
  private readonly buckets = new Map<string, { tokens: number; atMs: number }>();

  constructor(
    private readonly now: Clock,
    private readonly speed: () => number,
  ) {}

  /** At most `count` in any period of `perMs`. */
  takeFromWindow(key: string, rate: Rate): Allowance {
    const nowMs = this.now();
    const startMs = nowMs - rate.perMs / this.speed();
    const timesMs = (this.windows.get(key) ?? []).filter((timeMs) => timeMs > startMs);
    if (timesMs.length >= rate.count) return { waitMs: (timesMs[0] ?? nowMs) - startMs, remaining: 0 };
    this.windows.set(key, [...timesMs, nowMs]);
    return { waitMs: 0, remaining: rate.count - timesMs.length - 1 };
  }

  takeFromBucket(key: string, rate: BucketRate): Allowance {
    const tokens = this.charge(key, rate, 0);
    if (tokens < 1 - TOKEN_TOLERANCE) return { waitMs: this.refillMs(rate, 1 - tokens), remaining: 0 };
    return { waitMs: 0, remaining: Math.floor(this.charge(key, rate, 1) + TOKEN_TOLERANCE) };
  }

  /** Takes tokens even into debt, and returns the balance. */
  charge(key: string, rate: BucketRate, cost: number): number {
    const nowMs = this.now();
    const last = this.buckets.get(key) ?? { tokens: rate.burst, atMs: nowMs };
    const refill = Math.max(0, nowMs - last.atMs) / this.refillMs(rate, 1);
    const tokens = Math.min(rate.burst, last.tokens + refill) - cost;
    this.buckets.set(key, { tokens, atMs: nowMs });
    return tokens;
  }

  refillMs(rate: Rate, tokens: number): number {
    return (tokens * rate.perMs) / rate.count / this.speed();
  }
}
