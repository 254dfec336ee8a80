// Dividing work into requests.
import { chunk } from "es-toolkit";

import type { AnyVerdict, Write } from "../writer";
import { deferred } from "./verdicts";

export const NEXT_REQUEST = deferred({ code: "next-request", message: "It did not fit in this request" });

/** Runs `size` at a time, and starts no more once one has failed. */
export async function mapInBatches<Item, Result>(
  items: readonly Item[],
  size: number,
  run: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const batch of chunk(items, size)) results.push(...(await Promise.all(batch.map(run))));
  return results;
}

/**
 * For `Writer.pick`: the writes of one request, and those that `judge` settles without one. They come along for
 * their verdicts, or they would fill the lane's list for ever.
 */
export function pickRequest<W extends Write>(
  candidates: readonly W[],
  judge: (write: W) => AnyVerdict | undefined,
  oneRequest: (writes: readonly W[]) => W[],
): W[] {
  const sendable = new Set(candidates.filter((write) => !judge(write)));
  const request = new Set(oneRequest([...sendable]));
  return candidates.filter((write) => request.has(write) || !sendable.has(write));
}

/**
 * For a vendor that fails a whole request for one bad item, and may not name it. The writes of a refused request are
 * split into groups, which share no request until they succeed. Forgetting the groups costs calls, and nothing else.
 */
export class Isolation {
  private readonly groups = new Map<string, symbol>();

  has({ target }: Write): boolean {
    return this.groups.has(target);
  }

  /** The first write, and those that may share its request. */
  withFirst<W extends Write>(writes: readonly W[]): W[] {
    const group = writes[0] && this.groups.get(writes[0].target);
    return writes.filter(({ target }) => this.groups.get(target) === group);
  }

  isolate(writes: readonly Write[], group: symbol = Symbol()): void {
    for (const { target } of writes) this.groups.set(target, group);
  }

  /** A lone write stays in a group of its own, so that its next try fails alone too. */
  halve(writes: readonly Write[]): void {
    const middle = Math.ceil(writes.length / 2);
    this.isolate(writes.slice(0, middle));
    this.isolate(writes.slice(middle));
  }

  release(writes: readonly Write[]): void {
    for (const { target } of writes) this.groups.delete(target);
  }
}
