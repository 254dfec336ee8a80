// G4. Any figure but zero can put sold units back on sale. A gate says when such a figure may go, which
// depends on how quickly the marketplace tells of its orders.

import { permitted, READY_AT, SENDABLE_IN_LANE, type DueRow, type StockDetail } from "@shelfsync/ledger";
import type { StockTarget } from "@shelfsync/ports";

export interface GateSettings {
  /** How long one poll lets writes through. */
  readonly freshMs: number;
  /** How long a fall waits for orders. */
  readonly fallDeadlineMs: number;
}

export interface OrderGate {
  /** Whatever opens the gate is urgent news, so the lane need not keep looking. */
  readonly wakesLane?: true;
  /** `due`, after finding out what that needs to know. */
  prepare(): Promise<readonly DueRow[]>;
  /** The rows that may go now, most urgent first. Asks only the database. */
  due(): Promise<readonly DueRow[]>;
  /** Runs beside the lane until it stops. */
  watch?(): Promise<void>;
}

export const READY = `${SENDABLE_IN_LANE} AND ${READY_AT} <= now() AND ${permitted("stock")}`;

/** A fall that has waited for longer than $5 milliseconds. */
export const OVERDUE_FALL = `(l.value < l.shown_at_most AND ${READY_AT} < now() - $5 * interval '1 ms')`;

export function toTarget({ target, offerId, detail }: DueRow): StockTarget {
  return { target, offerId, location: (detail as StockDetail).location };
}
