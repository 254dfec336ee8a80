// How each kind of desired record is held in the ledger.

import type { PriceDecision } from "@shelfsync/domain";
import type { DesiredPriceRecord, DesiredStockRecord } from "@shelfsync/events";

import type { LedgerValue } from "../fold";

export interface StockDetail {
  readonly location: string;
  readonly shareId?: number;
}

export interface PriceDetail extends PriceDecision {
  readonly maxStepPercent: number;
}

/** The catalog tables that only orders change. */
export const ORDER_CAUSES: ReadonlySet<string> = new Set(["reservations", "known_offers"]);

export function stockValue({
  quantity,
  location,
  orderSequence,
  reason,
  cause,
  shareId,
}: DesiredStockRecord): LedgerValue<StockDetail> {
  // A zero that orders or an operator's switch brought about never waits for the breaker.
  // The fold sends rises there too, as only it knows the figure before.
  const fromFigures = (reason === "sold-out" || reason === "held-back") && !ORDER_CAUSES.has(cause);
  const detail = { location, ...(shareId !== null && { shareId }) };
  return { value: quantity, detail, orderSequence, stage: fromFigures ? "breaker" : "send" };
}

export function priceValue(record: Pick<DesiredPriceRecord, keyof PriceDetail>): LedgerValue<PriceDetail> {
  const { priceMinor, crossedOutMinor, currency, basisMinor, promotion, hold, maxStepPercent } = record;
  return {
    value: priceMinor,
    detail: {
      priceMinor,
      crossedOutMinor,
      currency,
      basisMinor,
      promotion,
      hold,
      maxStepPercent,
      ...(record.unroundedMinor && { unroundedMinor: record.unroundedMinor }),
    },
    orderSequence: 0,
    stage: "check",
  };
}
