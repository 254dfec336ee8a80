import type { Displacement } from "@shelfsync/domain";
import type { PriceMemory } from "@shelfsync/ports";

/** Holds JSON, as the table does. */
export function memoryOfPrices(): PriceMemory {
  const stored = new Map<string, string>();
  return {
    recall: async (targets) =>
      new Map(
        targets
          .filter((target) => stored.has(target))
          .map((target) => [target, JSON.parse(stored.get(target)!) as Displacement]),
      ),
    async remember(displacements) {
      for (const [target, displacement] of displacements)
        if (displacement) stored.set(target, JSON.stringify(displacement));
        else stored.delete(target);
    },
  };
}
