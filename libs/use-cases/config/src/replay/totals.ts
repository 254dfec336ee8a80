import type { SellerSettings } from "../file/schema";
import type { Margins } from "./margin";
import { curveOf, NOTHING, type Trials } from "./trials";

/** What a replay adds up over one seller's pages. */
export interface Totals {
  trials: Trials;
  readonly margins: Margins;
  orderLines: number;
  /** Of those, the ones that met no simulated offer under the proposed rules. */
  linesElsewhere: number;
  /** Not among them, because nobody knew the stock of their goods. */
  linesWithoutFigure: number;
}

export const noTotals = (after: SellerSettings): Totals => ({
  trials: { present: NOTHING, proposed: NOTHING, ideal: NOTHING, curve: curveOf(after).map(() => NOTHING) },
  margins: { presentMinor: 0, proposedMinor: 0, noListing: 0, noCost: 0, noPrice: 0, unsent: 0 },
  orderLines: 0,
  linesElsewhere: 0,
  linesWithoutFigure: 0,
});
