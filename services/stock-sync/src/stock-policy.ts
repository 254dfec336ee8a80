import { runBreaker } from "@shelfsync/breaker";
import type { LanePolicy } from "@shelfsync/lanes";
import type { StockWrite, StockWriter } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

import { toTarget, type OrderGate } from "./order-gate";

export function stockPolicy(
  context: AccountContext,
  writer: StockWriter,
  gate: OrderGate,
): LanePolicy<StockWrite> {
  return {
    kind: "stock",
    writer,
    isWokenWhenDue: gate.wakesLane,
    toWrite: (row) => ({
      ...toTarget(row),
      quantity: Math.min(row.value, writer.maxQuantity),
      urgent: row.urgent,
      previousQuantity: row.previousValue ?? undefined,
    }),
    async vet() {
      await runBreaker(context, "stock");
      return false;
    },
    prepare: () => gate.prepare(),
    async due() {
      // Again, for a sell-out that came during the wait for budget.
      await runBreaker(context, "stock");
      return gate.due();
    },
  };
}
