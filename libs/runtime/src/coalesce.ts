import { setImmediate } from "node:timers/promises";

/**
 * Runs `work` once for all the calls that come in one turn of the event loop. If that fails, each is run
 * alone, so that none gets another's failure. The work must be safe to repeat.
 */
export function coalesce<Item>(
  work: (items: readonly Item[]) => Promise<void>,
): (item: Item) => Promise<void> {
  let next: { items: Item[]; done: Promise<void> } | undefined;
  return (item) => {
    if (!next) {
      const items: Item[] = [];
      const done = setImmediate().then(() => {
        next = undefined;
        return work(items);
      });
      next = { items, done };
    }
    const { items, done } = next;
    items.push(item);
    return done.catch(() => (items.length > 1 ? work([item]) : done));
  };
}
