import { setImmediate } from "node:timers/promises";

/** Runs `work` once for all the calls that come in one turn of the event loop, and gives each its outcome. */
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
    next.items.push(item);
    return next.done;
  };
}
