// A queue of keys, after client-go's workqueue. A key only says where to look: its handler reads what is true.
//
// - A key that is added many times before its turn is handled once.
// - A key is never handled twice at once. One that is added meanwhile is handled again afterwards.
// - No key waits for another's handler, however long that hangs (G8).
// - An urgent key starts at once (G7).

import type { Clock } from "@shelfsync/runtime";

import { Timers } from "./timers";

/** Does one step, and gives the milliseconds until the next: Infinity if only an event brings more. It never throws. */
export type Handler<Key> = (key: Key) => Promise<number>;

interface QueueOptions<Key> {
  readonly isUrgent?: (key: Key) => boolean;
  /** How many more keys the replica can take on. Beyond that, work waits here, where repeats collapse. */
  readonly room?: () => number;
}

// Keys start in waves, so that their steps go through the same statements together. The larger a wave, the longer
// the next one gathers: a quiet replica starts a key at once, and a busy one does more with each statement.
const GATHER_MS_PER_KEY = 10;
const LONGEST_GATHER_MS = 150;
/** Between waves that leave keys behind for lack of room. */
const FULL_WAIT_MS = 30;

export class WorkQueue<Key> {
  /** Keys that wait for the next wave, oldest first. None of them is being processed. */
  readonly #queue = new Set<Key>();
  readonly #processing = new Map<Key, Promise<void>>();
  /** Keys that were added while they were being processed. */
  readonly #dirty = new Set<Key>();
  readonly #timers: Timers<Key>;
  #isStopped = false;
  #isWaveComing = false;
  #gathersUntilMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly handle: Handler<Key>,
    private readonly options: QueueOptions<Key> = {},
  ) {
    this.#timers = new Timers(clock, (key) => this.add(key));
  }

  add(key: Key): void {
    if (this.#isStopped) return;
    if (this.#processing.has(key)) this.#dirty.add(key);
    else if (this.options.isUrgent?.(key)) this.#start(key);
    else {
      this.#queue.add(key);
      this.#planWave();
    }
  }

  addAfter(key: Key, ms: number): void {
    if (ms <= 0) this.add(key);
    else if (!this.#isStopped) this.#timers.set(key, ms);
  }

  /** Adds a key that would otherwise wait for an event. One that has a timer knows best when it is due. */
  addIfForgotten(key: Key): void {
    if (!this.#timers.has(key) && !this.#processing.has(key)) this.add(key);
  }

  /** Starts nothing more, and resolves when the handlers have returned. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#queue.clear();
    this.#timers.stop();
    await Promise.all(this.#processing.values());
  }

  #planWave(): void {
    if (this.#isWaveComing) return;
    this.#isWaveComing = true;
    this.clock.after(this.#gathersUntilMs - this.clock.nowMs(), () => {
      this.#isWaveComing = false;
      const wave = [...this.#queue.values().take(Math.max(1, this.options.room?.() ?? Infinity))];
      for (const key of wave) this.#start(key);
      const gatherMs = this.#queue.size > 0 ? FULL_WAIT_MS : wave.length * GATHER_MS_PER_KEY;
      this.#gathersUntilMs = this.clock.nowMs() + Math.min(LONGEST_GATHER_MS, gatherMs);
      if (this.#queue.size > 0) this.#planWave();
    });
  }

  #start(key: Key): void {
    this.#queue.delete(key);
    this.#timers.cancel(key);
    // In a turn of its own, so that a step that never waits cannot starve the process.
    const step = new Promise<void>((resolve) => this.clock.after(0, resolve)).then(() => this.handle(key));
    this.#processing.set(
      key,
      step.then((nextInMs) => this.#done(key, nextInMs)),
    );
  }

  #done(key: Key, nextInMs: number): void {
    this.#processing.delete(key);
    const isDirty = this.#dirty.delete(key);
    // A step that has more to do goes on at once, or waves would set the pace of a backlog.
    if (nextInMs <= 0 && !this.#isStopped) this.#start(key);
    else this.addAfter(key, isDirty ? 0 : nextInMs);
  }
}
