import type { Extras, Keep, Price, ShownPrice, WantedPrice } from "@shelfsync/domain";

import type { AnyVerdict, Write, Writer } from "./writer";

export type { Price };

/** Pure, and the same for every account, so that guards can judge the price that will really show. */
export interface PriceRules {
  /**
   * The nearest price that the marketplace can show, and that a read-back will then give exactly. It is
   * never lower than asked. A crossed-out price that the vendor's rules forbid is dropped. Idempotent.
   */
  round(price: Price): Price;
  /** What a write of a rounded price leaves on the target: all of the seller's figures that the vendor allows beside it. */
  readonly keep: Keep;
  /** Where the marketplace's promotions rewrite the seller's figures too: what they were before one that shows now. */
  beforePromotion?(shown: ShownPrice, wanted: WantedPrice): Extras | undefined;
  /** Whether the marketplace holds such a change back for the seller to confirm. */
  quarantines(fromMinor: number, toMinor: number): boolean;
}

export interface PriceWrite extends Write, WantedPrice {
  /** What the target showed when it was last confirmed or read. */
  readonly previousMinor: number | null;
}

export type PriceVerdict = AnyVerdict;

export interface PriceWriter extends Writer<PriceWrite> {
  /** How many writes one target may get in any hour, where the vendor limits that. */
  readonly writesPerHour: number | null;
  /** The calls that one batch usually needs until it is settled, for estimates of delivery time. */
  readonly callsPerBatch: number;
}

export interface LivePrice extends ShownPrice {
  /** The offers that share the target show different prices; the figures are those of the cheapest. */
  readonly mixed: boolean;
}

export interface PriceDifference {
  readonly target: string;
  readonly wanted: WantedPrice;
  readonly shown: ShownPrice;
}

export interface PriceReader {
  /** How many targets one call reads. */
  readonly maxItems: number;
  /** A target that the marketplace says nothing of is left out. */
  read(targets: readonly string[]): Promise<ReadonlyMap<string, LivePrice>>;
  /** The targets that have a price in quarantine. */
  quarantined(): Promise<ReadonlySet<string>>;
  /**
   * Where the marketplace's promotions rewrite the seller's own price: the targets whose difference a promotion
   * explains, each with its name. Writing our price back would end it, or be hidden by it.
   */
  promoted?(differences: readonly PriceDifference[], now: Date): Promise<ReadonlyMap<string, string>>;
}
