// Under the polled gate a fall waits for orders only until its deadline. With orders unknown, our fall may be
// the marketplace's raise: 9 written over a live 4. So an overdue fall is checked against the live quantity first.

import { decideRows, toStockTarget, type Decision, type PolledRow } from "@shelfsync/ledger";
import { VendorError, type LiveStock, type StockReader } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";
import { partition } from "es-toolkit";

interface OverdueFalls {
  /** Reads the overdue falls among these rows back, and gives the rows that may go. */
  readonly check: (rows: readonly PolledRow[]) => Promise<PolledRow[]>;
  /** Leaves out the overdue falls that the last check did not pass. */
  readonly dropUnchecked: (rows: readonly PolledRow[]) => PolledRow[];
}

const WAITS_FOR_ORDERS = {
  status: "deferred",
  code: "orders-not-polled",
  message: "The marketplace already shows no more than this, so the write waits for its orders",
} as const;

export function overdueFalls(context: AccountContext, reader: StockReader): OverdueFalls {
  /** By target, the value that passed. */
  const passed = new Map<string, number>();
  const dropUnchecked: OverdueFalls["dropUnchecked"] = (rows) =>
    rows.filter((row) => !row.overdue || row.value <= (passed.get(row.target) ?? -1));

  async function check(rows: readonly PolledRow[]): Promise<PolledRow[]> {
    passed.clear();
    const overdue = rows.filter((row) => row.overdue);
    // A zero does not wait for a read-back.
    if (overdue.length === 0 || rows[0]?.value === 0) return dropUnchecked(rows);

    const live = await reader.read(overdue.map(toStockTarget)).catch((error: unknown) => {
      if (!(error instanceof VendorError)) throw error;
      context.log.warn({ vendor_code: error.code }, "cannot read stock back; overdue falls go unchecked");
      return new Map<string, LiveStock>();
    });
    const [falls, others] = partition(
      overdue,
      (row) => row.value < (live.get(row.target)?.quantity ?? Infinity),
    );
    for (const { target, value } of falls) passed.set(target, value);
    const deferrals = others.map((row): Decision => ({
      row,
      stage: "send",
      outcome: WAITS_FOR_ORDERS,
      dueInMs: 0,
    }));
    await decideRows(context, "stock", deferrals);
    return dropUnchecked(rows);
  }

  return { check, dropUnchecked };
}
