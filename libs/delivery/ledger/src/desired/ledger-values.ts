// How stock and price records are stored in the ledger.

import type { PriceDecision } from "@shelfsync/domain";
import type { DesiredPriceRecord, DesiredStockRecord } from "@shelfsync/events";
import type { StockTarget } from "@shelfsync/ports";
import { pick } from "es-toolkit";

import type { LedgerValue } from "../fold";
import type { DueRow } from "../row";

export interface StockDetail {
  readonly location: string;
  readonly shareId?: number;
  /** It is sent only over a higher figure. As part of the detail, its end makes the row dirty. */
  readonly fallsOnly?: true;
}

export interface PriceDetail extends PriceDecision {
  readonly maxStepPercent: number;
}

/** The catalog tables that only orders change. */
export const ORDER_CAUSES: ReadonlySet<string> = new Set(["reservations", "known_offers"]);

export function stockValue(record: DesiredStockRecord): LedgerValue<StockDetail> {
  const { quantity, location, orderSequence, reason, cause, shareId } = record;
  // A zero that orders or an operator's switch brought about never waits for the breaker.
  // The fold sends rises there too, as only it knows the figure before.
  const fromFigures = (reason === "sold-out" || reason === "held-back") && !ORDER_CAUSES.has(cause);
  const detail: StockDetail = {
    location,
    ...(shareId !== null && { shareId }),
    ...(reason === "falls-only" && { fallsOnly: true }),
  };
  return { value: quantity, detail, orderSequence, stage: fromFigures ? "breaker" : "send" };
}

export const isFallsOnly = ({ detail }: DueRow): boolean => (detail as StockDetail).fallsOnly === true;

export function toStockTarget({ target, offerId, detail }: DueRow): StockTarget {
  return { target, offerId, location: (detail as StockDetail).location };
}

export function priceValue(record: Pick<DesiredPriceRecord, keyof PriceDetail>): LedgerValue<PriceDetail> {
  const { priceMinor, unroundedMinor, hold, maxStepPercent } = record;
  const price = pick(record, ["priceMinor", "crossedOutMinor", "currency", "basisMinor", "promotion"]);
  const detail = { ...price, hold, maxStepPercent, ...(unroundedMinor && { unroundedMinor }) };
  return { value: priceMinor, detail, orderSequence: 0, stage: "check" };
}
