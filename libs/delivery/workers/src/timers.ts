import type { Clock } from "@shelfsync/runtime";
import { Heap } from "heap-js";

/** A timer may be late by this share of its delay, so that those of many accounts fire together and share statements. */
const SLACK_SHARE = 1 / 16;
const MOST_SLACK_MS = 256;

/** One timer for each key, in a heap, on one timer of the clock. None fires early. */
export class Timers<Key> {
  readonly #dueAtMs = new Map<Key, number>();
  /** An entry that differs from `#dueAtMs` was cancelled or brought forward, and is dropped when it comes up. */
  readonly #heap = new Heap<{ key: Key; atMs: number }>((a, b) => a.atMs - b.atMs);
  #armed: { atMs: number; cancel: () => void } | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly fire: (key: Key) => void,
  ) {}

  has(key: Key): boolean {
    return this.#dueAtMs.has(key);
  }

  /** Of two timers for one key, the earlier stays. */
  set(key: Key, inMs: number): void {
    const gridMs = 2 ** Math.floor(Math.log2(Math.max(1, Math.min(MOST_SLACK_MS, inMs * SLACK_SHARE))));
    const atMs = Math.ceil((this.clock.nowMs() + inMs) / gridMs) * gridMs;
    if (atMs >= (this.#dueAtMs.get(key) ?? Infinity)) return;
    this.#dueAtMs.set(key, atMs);
    this.#heap.push({ key, atMs });
    this.#arm();
  }

  cancel(key: Key): void {
    this.#dueAtMs.delete(key);
  }

  stop(): void {
    this.#armed?.cancel();
  }

  #arm(): void {
    const atMs = this.#heap.peek()?.atMs ?? Infinity;
    if (atMs >= (this.#armed?.atMs ?? Infinity)) return;
    this.#armed?.cancel();
    // Node's timers overflow after 24 days.
    const inMs = Math.min(atMs - this.clock.nowMs(), 2 ** 31 - 1);
    this.#armed = { atMs, cancel: this.clock.after(inMs, () => this.#fireDue()) };
  }

  #fireDue(): void {
    const nowMs = this.clock.nowMs();
    for (let next = this.#heap.peek(); next && next.atMs <= nowMs; next = this.#heap.peek()) {
      this.#heap.pop();
      if (this.#dueAtMs.get(next.key) !== next.atMs) continue;
      this.#dueAtMs.delete(next.key);
      this.fire(next.key);
    }
    this.#armed = undefined;
    this.#arm();
  }
}
