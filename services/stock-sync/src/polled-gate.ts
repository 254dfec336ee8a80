// For a marketplace whose orders can be polled at will. A figure waits until they have been polled since its
// row became ready, and until the row reflects every order that those polls found.

import { POLL_WANTED_CHANNEL, type Sql } from "@shelfsync/catalog";
import {
  ASK_AT_SHARE_OF_FRESHNESS,
  BACKLOG,
  decideRows,
  DUE_COLUMNS,
  FRESH_COVERAGE,
  freshCoverage,
  laneValues,
  MOST_URGENT_FIRST,
  READY_AT,
  reflectsOrders,
  type DueRow,
  type LaneKey,
} from "@shelfsync/ledger";
import { VendorError, type LiveStock, type StockReader } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

import { OVERDUE_FALL, READY, toTarget, type GateSettings, type OrderGate } from "./order-gate";

interface DueStock extends DueRow {
  /** A fall that has waited out its deadline without the orders that it waited for. */
  readonly overdue: boolean;
}

const FIRST = `${MOST_URGENT_FIRST} LIMIT`;
const GATE_OPEN = `(l.value = 0 OR (${READY_AT} <= ${FRESH_COVERAGE} AND ${reflectsOrders("l")}))`;

export function polledGate(
  context: AccountContext,
  reader: StockReader,
  settings: GateSettings,
  maxItems: number,
): OrderGate {
  const { database, account, log } = context;
  const lane = { ...account, kind: "stock" } as const;
  /** Overdue falls that were just checked against the marketplace, with the value that was checked. */
  let checkedFalls = new Map<string, number>();
  const mayGo = (row: DueStock): boolean => !row.overdue || row.value <= (checkedFalls.get(row.target) ?? -1);

  // With orders unknown, our fall may be the marketplace's raise: 9 over a live 4. So look before writing.
  async function checkFalls(falls: readonly DueStock[]): Promise<void> {
    const live = await reader.read(falls.map(toTarget)).catch((error: unknown) => {
      if (!(error instanceof VendorError)) throw error;
      log.warn({ vendor_code: error.code }, "cannot read stock back; overdue falls go unchecked");
      return new Map<string, LiveStock>();
    });
    const lowEnough = new Set(
      falls.filter((row) => (live.get(row.target)?.quantity ?? Infinity) <= row.value),
    );
    checkedFalls = new Map(falls.filter((row) => !lowEnough.has(row)).map((row) => [row.target, row.value]));
    const outcome = {
      status: "deferred",
      code: "orders-not-polled",
      message: "The marketplace already shows no more than this, so the write waits for its orders",
    } as const;
    await decideRows(
      context,
      "stock",
      [...lowEnough].map((row) => ({ row, stage: "send", outcome, dueInMs: 0 })),
    );
  }

  return {
    wakesLane: true,
    async prepare() {
      const rows = await selectDueStock(database, lane, settings, maxItems);
      const falls = rows.filter((row) => row.overdue);
      checkedFalls = new Map();
      // A zero does not wait for a read-back.
      if (falls.length > 0 && rows[0]?.value !== 0) await checkFalls(falls);
      return rows.filter(mayGo);
    },
    due: async () => (await selectDueStock(database, lane, settings, maxItems)).filter(mayGo),
  };
}

/** Also asks for an early poll, if one of the next rows needs it. It looks no further, as a backlog can be long. */
async function selectDueStock(
  sql: Sql,
  lane: LaneKey,
  settings: GateSettings,
  limit: number,
): Promise<DueStock[]> {
  const rows = await sql.rows<DueStock | { target: null }>(
    `WITH asked AS MATERIALIZED (
       SELECT CASE WHEN max(ready_at) > ${freshCoverage(`$4::float8 * ${ASK_AT_SHARE_OF_FRESHNESS}`)}
         THEN pg_notify('${POLL_WANTED_CHANNEL}', $2::text || '/' || $3::text) END
       FROM (SELECT ${READY_AT} AS ready_at FROM ${BACKLOG} WHERE ${READY} AND l.value > 0 ${FIRST} ${2 * limit}) next)
     SELECT due.* FROM asked LEFT JOIN (
       SELECT ${DUE_COLUMNS}, ${GATE_OPEN} IS NOT TRUE AS overdue FROM ${BACKLOG}
       WHERE ${READY} AND (${GATE_OPEN} OR ${OVERDUE_FALL}) ${FIRST} ${limit}) due ON true`,
    [...laneValues(lane), settings.freshMs, settings.fallDeadlineMs],
  );
  return rows.filter((row) => row.target !== null);
}
