import type { Price } from "@shelfsync/domain";

import type { Send } from "./connection";
import type { Fields, Problem } from "./content";
import type { StockTarget } from "./stock";

/** One listing, with the latest values that its lanes have let through. What is absent stays as the offer has it. */
export interface FeedOffer {
  readonly offerId: string;
  readonly quantity?: number;
  readonly price?: Price;
  readonly fields?: Fields;
}

/** Something of the seller's that a feed cannot carry. */
export interface FeedGap extends Problem {
  /** Empty where it concerns all offers. */
  readonly offerId: string;
  /** The file would harm an offer that is on sale, so it must not be served. */
  readonly withholds: boolean;
}

export interface FeedFile {
  /** Null if a gap withholds it. */
  readonly text: string | null;
  readonly gaps: readonly FeedGap[];
}

export type SoldOut = Pick<StockTarget, "target" | "offerId">;

/**
 * A file of an account's whole state, which the marketplace fetches from us. The account's writers send
 * nothing: they check each value, leave it pending, and settle it from what the marketplace made of the file.
 */
export interface OfferFeed {
  readonly contentType: string;
  /** Reads all that the account has on the marketplace now, linked or not, and lays these values over it. */
  render(offers: readonly FeedOffer[]): Promise<FeedFile>;
  /** Makes sure that the marketplace fetches this address. A write goes through `send`. */
  announce(url: string, send: Send): Promise<void>;
  /** For while the file is withheld: takes these off sale by calls. Gives the offers that were on sale until now. */
  takeOffSale(offers: readonly SoldOut[], sendFor: (offer: SoldOut) => Send): Promise<string[]>;
}
