// A queue of keys, after client-go's workqueue. A key only says where to look: its handler reads what is true.
//
// - A key that is added many times before its turn is handled once.
// - A key is never handled twice at once. One that is added meanwhile is handled again afterwards.
// - No key waits for another's handler, however long that hangs (G8).
// - An urgent key goes ahead of all others (G7).

import type { Clock } from "@shelfsync/runtime";

import { Timers } from "./timers";

/** Does one step, and gives the milliseconds until the next: Infinity if only an event brings more. It never throws. */
export type Handler<Key> = (key: Key) => Promise<number>;

/** In one turn of the event loop, so that an urgent key can come between the thousands that a takeover adds. */
export const STARTS_PER_TURN = 50;

export class WorkQueue<Key> {
  /** Keys that wait for their turn, oldest first. None of them is being processed. */
  readonly #queue = new Set<Key>();
  readonly #processing = new Map<Key, Promise<void>>();
  /** Keys that were added while they were being processed, and whether urgently. */
  readonly #dirty = new Map<Key, boolean>();
  readonly #timers: Timers<Key>;
  #isStopped = false;
  #hasTurnComing = false;

  constructor(
    private readonly clock: Clock,
    private readonly handle: Handler<Key>,
  ) {
    this.#timers = new Timers(clock, (key) => this.add(key));
  }

  add(key: Key, isUrgent = false): void {
    if (this.#isStopped) return;
    if (this.#processing.has(key)) this.#dirty.set(key, isUrgent || !!this.#dirty.get(key));
    else if (isUrgent) this.#start(key);
    else {
      this.#queue.add(key);
      this.#askForTurn();
    }
  }

  addAfter(key: Key, ms: number, isUrgent = false): void {
    if (ms <= 0) this.add(key, isUrgent);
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

  #askForTurn(): void {
    if (this.#hasTurnComing || this.#queue.size === 0) return;
    this.#hasTurnComing = true;
    this.clock.after(0, () => {
      for (const key of this.#queue.values().take(STARTS_PER_TURN)) this.#start(key);
      this.#hasTurnComing = false;
      this.#askForTurn();
    });
  }

  #start(key: Key): void {
    this.#queue.delete(key);
    this.#timers.cancel(key);
    // Deferred, so that the key counts as being processed before its handler can add it.
    const step = Promise.resolve(key).then(this.handle);
    this.#processing.set(
      key,
      step.then((nextInMs) => this.#done(key, nextInMs)),
    );
  }

  #done(key: Key, nextInMs: number): void {
    const isUrgent = this.#dirty.get(key);
    this.#processing.delete(key);
    this.addAfter(key, this.#dirty.delete(key) ? 0 : nextInMs, isUrgent);
  }
}
