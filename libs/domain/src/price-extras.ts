// The figures that a marketplace keeps beside a price. They are the seller's, and a write leaves them as they are (G11).
// Only a crossed-out price of ours, or a vendor's rule, displaces one. It is then remembered until it can come back.

import { formatMoney } from "./money";
import type { Price } from "./price";

export type ExtraName =
  | "crossedOutMinor"
  | "discountPercent"
  | "minimumMinor"
  | "maximumMinor"
  | "saleMinor"
  | "bestsellerMinor"
  /** The unit price from this quantity up. */
  | `volumeMinor:${number}`;

export type Extras = Readonly<Partial<Record<ExtraName, number>>>;

/** What we want a target to show. A null crossed-out price means that we have none, and the seller's stays. */
export interface WantedPrice extends Price {
  /** The price before the marketplace's rounding, if the guards judge that alike. */
  readonly unroundedMinor?: number | null;
}

/** What a target shows, or will after a write. */
export interface ShownPrice extends Price {
  /** Other than the crossed-out price. */
  readonly extras?: Extras;
  /** Where a discount allows only some prices: the price that this is the nearest one above. */
  readonly nominalMinor?: number;
}

/** A marketplace's rule for what a write of this price shows beside the seller's figures. The buyer never pays less. */
export type Keep = (price: WantedPrice, own: Extras) => ShownPrice;

interface Showing {
  readonly priceMinor: number;
  readonly extras: Extras;
}

/** What is remembered of a target for as long as it may show other figures than the seller's. */
export interface Displacement {
  readonly currency: string;
  readonly own: Extras;
  /** What we may have left on the target, oldest first. A figure that none of these explains is the seller's edit. */
  readonly showings: readonly Showing[];
  /** Those of the seller's figures that the vendor forbids beside our last price, in words. */
  readonly setAside: string | null;
  /** A write with an unknown outcome may still land, so no showing is past. */
  readonly inDoubt?: boolean;
}

const MAX_SHOWINGS = 8;

/** Where a crossed-out price follows from a discount, the discount is what the seller set. */
export function extrasOf({ crossedOutMinor, extras = {} }: ShownPrice): Extras {
  return crossedOutMinor === null || "discountPercent" in extras ? extras : { crossedOutMinor, ...extras };
}

/** For a price's `extras`, leaving out figures that are missing or zero. */
export function withExtras(figures: Partial<Record<ExtraName, number | null | undefined>>): {
  extras?: Extras;
} {
  const present = Object.entries(figures).flatMap(([name, figure]) =>
    figure ? [[name, figure] as const] : [],
  );
  return present.length > 0 ? { extras: Object.fromEntries(present) } : {};
}

/** The `Keep` of a marketplace that has a rule for crossed-out prices, and allows the other figures beside any price. */
export function keepBeside(mayCrossOut: (priceMinor: number, crossedOutMinor: number) => boolean): Keep {
  return ({ priceMinor, crossedOutMinor: ours, currency }, { crossedOutMinor: own, ...others }) => {
    const isAllowed = own !== undefined && mayCrossOut(priceMinor, own);
    return { priceMinor, crossedOutMinor: ours ?? (isAllowed ? own : null), currency, ...withExtras(others) };
  };
}

const namesIn = (...all: Extras[]): ExtraName[] => [...new Set(all.flatMap(Object.keys))] as ExtraName[];

const isSameExtras = (a: Extras, b: Extras): boolean => namesIn(a, b).every((name) => a[name] === b[name]);

const showingOf = (price: ShownPrice): Showing => ({ priceMinor: price.priceMinor, extras: extrasOf(price) });

const isSameShowing = (a: Showing, b: Showing): boolean =>
  a.priceMinor === b.priceMinor && isSameExtras(a.extras, b.extras);

const showingsFor = ({ currency }: Price, displacement?: Displacement): readonly Showing[] =>
  displacement?.currency === currency ? displacement.showings : [];

/** With a price that is none of ours, any of our writes may be the one that the seller edited. */
const firstAtPrice = (live: Showing, showings: readonly Showing[]): number =>
  Math.max(
    0,
    showings.findIndex(({ priceMinor }) => priceMinor === live.priceMinor),
  );

/** The showings before this place are past. */
function placeOf(live: Showing, showings: readonly Showing[]): number {
  const exact = showings.findLastIndex((each) => isSameShowing(each, live));
  return exact >= 0 ? exact : firstAtPrice(live, showings);
}

/** The seller's figures: those that show, but for any that we put in their place. */
export function ownExtras(live: ShownPrice, displacement?: Displacement): Extras {
  const [shown, showings] = [showingOf(live), showingsFor(live, displacement)];
  if (!displacement || showings.length === 0) return shown.extras;
  const ours = displacement.inDoubt ? showings : showings.slice(firstAtPrice(shown, showings));
  const figures = namesIn(shown.extras, displacement.own).map((name) => {
    const isLeftByUs = ours.some(({ extras }) => extras[name] === shown.extras[name]);
    return [name, (isLeftByUs ? displacement.own : shown.extras)[name]] as const;
  });
  return withExtras(Object.fromEntries(figures)).extras ?? {};
}

/** Whether the buyer pays what we want, and sees our crossed-out price if we have one. */
export function showsOurPart(live: ShownPrice, wanted: WantedPrice): boolean {
  if (live.currency !== wanted.currency) return false;
  if ((wanted.crossedOutMinor ?? live.crossedOutMinor) !== live.crossedOutMinor) return false;
  return (
    [wanted.priceMinor, wanted.unroundedMinor].includes(live.priceMinor) ||
    live.nominalMinor === wanted.priceMinor
  );
}

/** Whether nothing is left to write: our part shows, and so does each figure of the seller's that can. */
export function showsPrice(keep: Keep, live: ShownPrice, wanted: WantedPrice, own: Extras): boolean {
  const shown = extrasOf(live);
  return (
    showsOurPart(live, wanted) &&
    (isSameExtras(shown, own) || isSameExtras(shown, extrasOf(keep(wanted, own))))
  );
}

/** A read-back, with the seller's figures if they are not those that show. */
export interface ReadPrice extends ShownPrice {
  readonly own?: Extras;
}

export function withOwnExtras<Live extends ShownPrice>(live: Live, own: Extras): Live & ReadPrice {
  return isSameExtras(extrasOf(live), own) ? live : { ...live, own };
}

/** Whether a read-back spares a write. A displaced figure may be due back, which the writer will know. */
export function sparesWrite(read: ReadPrice, wanted: WantedPrice, confirmed: Price | null): boolean {
  const mayShowOurs = read.own !== undefined || (confirmed?.crossedOutMinor ?? null) !== null;
  return showsOurPart(read, wanted) && (wanted.crossedOutMinor !== null || !mayShowOurs);
}

export interface PricePlan {
  /** The whole write. */
  readonly price: ShownPrice;
  /** To be stored before the write leaves, as it may land without our learning of it. */
  readonly displacement: Displacement | undefined;
}

/** `live` is undefined for a target that has no price yet. */
export function planPrice(
  keep: Keep,
  wanted: WantedPrice,
  live: ShownPrice | undefined,
  before?: Displacement,
): PricePlan {
  const readable = live?.currency === wanted.currency ? live : undefined;
  const earlier = showingsFor(wanted, before);
  const own = readable ? ownExtras(readable, before) : before && earlier.length > 0 ? before.own : {};
  const price = keep(wanted, own);
  const shown = readable && showingOf(readable);
  const place = shown && !before?.inDoubt ? placeOf(shown, earlier) : 0;
  const possible = [
    ...earlier.slice(place),
    ...(shown && !isSameExtras(shown.extras, own) ? [shown] : []),
    showingOf(price),
  ].filter((each, index, all) => index === all.findLastIndex((other) => isSameShowing(other, each)));
  const showings = possible.slice(-MAX_SHOWINGS);
  const setAside = describeSetAside(wanted, own, price);
  return { price, displacement: displacementOf({ currency: wanted.currency, own, showings, setAside }) };
}

/** What is left to remember once no write is under way, and the target shows `live`. */
export function settleDisplacement(
  keep: Keep,
  wanted: WantedPrice,
  live: ShownPrice,
  own: Extras,
): Displacement | undefined {
  const setAside = describeSetAside(wanted, own, keep(wanted, own));
  return displacementOf({ currency: live.currency, own, showings: [showingOf(live)], setAside });
}

const displacementOf = (candidate: Displacement): Displacement | undefined =>
  candidate.showings.every(({ extras }) => isSameExtras(extras, candidate.own)) ? undefined : candidate;

/** `ours` and `set-aside` last only while we have a crossed-out price, or the vendor forbids the seller's figure. */
export const EXTRA_OUTCOMES = ["kept", "ours", "set-aside", "restored", "follows"] as const;

export interface ExtraChange {
  readonly name: ExtraName;
  readonly live: number | null;
  readonly desired: number | null;
  readonly outcome: (typeof EXTRA_OUTCOMES)[number];
}

/** What a write that leaves `planned` does to each figure beside the price. */
export function extraChanges(
  wanted: WantedPrice,
  live: ShownPrice,
  own: Extras,
  planned: ShownPrice,
): ExtraChange[] {
  const figuresOf = (price: ShownPrice): Extras => ({
    crossedOutMinor: price.crossedOutMinor ?? undefined,
    ...price.extras,
  });
  const [from, to] = [figuresOf(live), figuresOf(planned)];
  const outcomeOf = (name: ExtraName): ExtraChange["outcome"] => {
    if (isOurs(name, wanted)) return "ours";
    if (name === "crossedOutMinor" && "discountPercent" in to)
      return from[name] === to[name] ? "kept" : "follows";
    if (to[name] !== own[name]) return "set-aside";
    return from[name] === to[name] ? "kept" : "restored";
  };
  return namesIn(from, to, own)
    .filter((name) => (from[name] ?? to[name] ?? own[name]) !== undefined)
    .map((name) => ({ name, live: from[name] ?? null, desired: to[name] ?? null, outcome: outcomeOf(name) }));
}

const isOurs = (name: ExtraName, { crossedOutMinor }: Price): boolean =>
  crossedOutMinor !== null && (name === "crossedOutMinor" || name === "discountPercent");

const LABELS: Readonly<Record<string, string>> = {
  crossedOutMinor: "crossed-out price",
  discountPercent: "discount",
  minimumMinor: "minimum price",
  maximumMinor: "maximum price",
  saleMinor: "sale price",
  bestsellerMinor: "bestseller minimum",
};

const labelOf = (name: ExtraName): string => LABELS[name] ?? `price from ${name.split(":")[1] ?? ""} units`;

function formatExtra(name: ExtraName, figure: number | null | undefined, currency: string): string {
  if (figure === null || figure === undefined) return "none";
  return name === "discountPercent" ? `${figure}%` : formatMoney(figure, currency);
}

const OUTCOME_NOTES = {
  kept: "",
  ours: " (ours)",
  "set-aside": " (set aside until the marketplace allows it)",
  restored: " (the seller's own again)",
  follows: "",
} as const;

export function formatExtraChange({ name, live, desired, outcome }: ExtraChange, currency: string): string {
  const [from, to] = [live, desired].map((figure) => formatExtra(name, figure, currency));
  return `${labelOf(name)} ${live === desired ? `stays ${from}` : `${from} to ${to}`}${OUTCOME_NOTES[outcome]}`;
}

function describeSetAside(wanted: WantedPrice, own: Extras, planned: ShownPrice): string | null {
  const shown = extrasOf(planned);
  const forbidden = namesIn(own).filter((name) => shown[name] !== own[name] && !isOurs(name, wanted));
  const words = forbidden.map((name) => `${labelOf(name)} ${formatExtra(name, own[name], wanted.currency)}`);
  return words.join(", ") || null;
}
