// For a marketplace that takes no orders, and so never moves its own number.

import type { Sql } from "@shelfsync/catalog";
import { decideRows, DUE_COLUMNS, laneValues, selectDue, type DueRow, type LaneKey } from "@shelfsync/ledger";
import type { StockWriter } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

import { READY, type OrderGate } from "./order-gate";

const SKIPPED_AT_ONCE = 5000;

export function openGate(context: AccountContext, writer: StockWriter): OrderGate {
  const { database, account } = context;
  const lane = { ...account, kind: "stock" } as const;
  const outcome = {
    status: "confirmed",
    code: "already-shown",
    message: "The marketplace would show nothing else",
  } as const;
  return {
    async prepare() {
      const rows = await selectAtCeiling(database, lane, writer.maxQuantity);
      await decideRows(
        context,
        "stock",
        rows.map((row) => ({ row, stage: "send", outcome })),
      );
      return selectDue(database, lane, writer.maxItems);
    },
    due: () => selectDue(database, lane, writer.maxItems),
  };
}

/** From one figure at or over the marketplace's ceiling to another, with no doubt about what it shows. */
function selectAtCeiling(sql: Sql, lane: LaneKey, maxQuantity: number): Promise<DueRow[]> {
  return sql.rows(
    `SELECT ${DUE_COLUMNS} FROM delivery.ledger l
     WHERE ${READY} AND l.value >= $4 AND l.confirmed_value >= $4 AND l.confirmed_detail IS NOT NULL AND l.status = 'confirmed'
       AND l.resend_after IS NULL AND (l.differs_since > l.confirmed_at) IS NOT TRUE LIMIT ${SKIPPED_AT_ONCE}`,
    [...laneValues(lane), maxQuantity],
  );
}
