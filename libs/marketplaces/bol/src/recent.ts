import { LRUCache } from "lru-cache";

/** Bounded by size rather than by `max`, which would allocate every slot at once for each idle account. */
export const recentCache = <Value extends object | number | true>(
  maxEntries: number,
): LRUCache<string, Value> => new LRUCache({ maxSize: maxEntries, sizeCalculation: () => 1 });
