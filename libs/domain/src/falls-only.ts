// The stock of a listing that nobody has accepted may fall, and never rise: the link may be wrong.

export interface FallFacts {
  /** Above zero. A zero needs no reading. */
  readonly wanted: number;
  /** What the marketplace has just said that it shows. */
  readonly shown: number;
  /** A figure of ours that it has taken, and that a reading may not show yet. */
  readonly arriving: number | null;
  /** A write whose outcome is unknown can still land, and put more on sale than was read (G2). */
  readonly mayBeOverwritten: boolean;
}

export function judgeFall({
  wanted,
  shown,
  arriving,
  mayBeOverwritten,
}: FallFacts): "send" | "withhold" | "read-again" {
  if (wanted < shown && wanted <= (arriving ?? Infinity)) return "send";
  return mayBeOverwritten ? "read-again" : "withhold";
}
