// What the breaker would make of one change that has not been made yet. It is told the change piece by piece.

import type { Sql } from "@shelfsync/catalog";
import { judgeMoves, NO_MOVES, type Direction, type WaitingMove } from "@shelfsync/domain";
import { IF_FOLDED, laneValues, LEDGER_KEY, type LaneKey } from "@shelfsync/ledger";

import { DIRECTION, IS_RESTOCK, WINDOW } from "./conditions";
import { readCounts } from "./moves";

/** A live record, as the fold would store it. A price has passed the guards. */
export interface ComingRecord {
  readonly target: string;
  readonly offerId: string;
  readonly sku: string;
  readonly value: number;
  readonly stage: string;
  readonly detail?: { readonly basisMinor: number };
  readonly available?: number;
  readonly reason?: string;
}

interface Foreseen {
  readonly target: string;
  readonly direction: Direction | "restock" | null;
  /** The target's last move, if that still counts. A listing counts once. */
  readonly earlier: Direction | null;
}

const STORED_FIELDS = ["target", "value", "stage", "detail", "basisMinor", "available", "reason"];

export class BreakerForecast {
  /** How many listings the change adds to those that are live, and to those that could rise tenfold. */
  readonly gained = { liveListings: 0, stockedListings: 0 };
  readonly #moved: Record<Direction, number> = { ...NO_MOVES };
  /** Two products are enough to tell a burst from one product's change. */
  readonly #samples: WaitingMove[] = [];
  #targets = 0;

  constructor(private readonly lane: LaneKey) {}

  /** All targets of a listing come in one call. */
  async add(sql: Sql, records: readonly ComingRecord[]): Promise<void> {
    if (records.length === 0) return;
    const foreseen = new Map((await foresee(sql, this.lane, records)).map((row) => [row.target, row]));
    const counted = new Set<string>();
    for (const { target, offerId, sku } of records) {
      const { direction, earlier } = foreseen.get(target) ?? {};
      if (!direction) continue;
      this.#targets += 1;
      if (direction === "restock" || counted.has(offerId)) continue;
      counted.add(offerId);
      this.#moved[direction] += 1;
      if (earlier) this.#moved[earlier] -= 1;
      if (this.#samples.length < 2 && this.#samples[0]?.product !== sku)
        this.#samples.push({ ...ARRIVED, product: sku, offerId, direction });
    }
  }

  /** How many targets it would hold, under these settings. Restocks share the fate of the moves that count. */
  async holds(sql: Sql, limits: { percent: number | null; minListings: number }): Promise<number> {
    if (this.#samples.length === 0) return 0;
    // Counting stops early by the stored percentage. With twice the targets it goes far enough for any other.
    const weighed =
      2 * this.#targets + Math.abs(this.gained.liveListings) + Math.abs(this.gained.stockedListings);
    const now = await readCounts(sql, this.lane, [], weighed, this.#moved.rise > 0);
    const moved = { ...this.#moved };
    for (const direction of Object.keys(moved) as Direction[])
      moved[direction] += now.moved?.[direction] ?? 0;
    const [judgement] = judgeMoves({
      ...limits,
      waiting: this.#samples,
      coming: [],
      known: [],
      largeChanges: new Set(),
      unfinishedChanges: new Set(),
      moved,
      passed: { ...NO_MOVES, ...now.passed },
      tripped: now.tripped,
      liveListings: now.liveListings + this.gained.liveListings,
      stockedListings: now.stockedListings + this.gained.stockedListings,
    });
    return judgement === "hold" ? this.#targets : 0;
  }
}

const ARRIVED = { change: "planned", ageMs: 0, waitedMs: Infinity, followsHold: false };

function foresee(sql: Sql, lane: LaneKey, records: readonly ComingRecord[]): Promise<Foreseen[]> {
  return sql.rows(
    `SELECT l.target, CASE WHEN ${IS_RESTOCK} THEN 'restock' ELSE ${DIRECTION} END AS direction,
       (SELECT m.direction FROM delivery.breaker_moves m
        WHERE (m.kind, m.tenant_id, m.account, m.target) = (${LEDGER_KEY}) AND m.counts AND m.judged_at > now() - ${WINDOW}
          AND (m.direction <> 'zero' OR l.present_value = 0)) AS earlier
     FROM (${IF_FOLDED}) l WHERE l.stage = 'breaker'`,
    [...laneValues(lane), JSON.stringify(records, STORED_FIELDS)],
  );
}
