// The breaker's rule. A change to much of an account is held whole, in however many pieces it arrives.
// A change to one product neither waits nor is held, unless it is part of a run of them.

/** A `cut` is a fall in price of over this much. A `reprice` is any other move of a price that counts. */
export const CUT_PERCENT = 20;
/** A `rise` multiplies stock by at least this. */
export const RISE_FACTOR = 10;
export type Direction = "zero" | "rise" | "cut" | "reprice";

/** Distinct listings. */
export type Tally = Readonly<Record<Direction, number>>;

/** What one import or transaction does to one listing. */
export interface Move {
  readonly change: string;
  /** The SKU that was edited, which for a bundle may be a part. */
  readonly product: string;
  /** Since the catalog changed. */
  readonly ageMs: number;
}

export interface WaitingMove extends Move {
  readonly offerId: string;
  readonly direction: Direction;
  readonly waitedMs: number;
  /** The breaker has held this figure, or another part of its change. */
  readonly followsHold: boolean;
}

/** Stock that grows from zero, or less than tenfold. It never counts, and shares the fate of the moves that do. */
export type Restock = Omit<WaitingMove, "direction">;

export interface BreakerFacts {
  readonly waiting: readonly WaitingMove[];
  /** In the catalog and not yet at the breaker. They may turn out not to count. */
  readonly coming: readonly Move[];
  /** The other recent moves that count, whatever became of them. */
  readonly known: readonly (Move & { readonly direction?: Direction; readonly judgement?: Judgement })[];
  /** Changes too large to see whole, and those of which more is sure to come. */
  readonly largeChanges: ReadonlySet<string>;
  readonly unfinishedChanges: ReadonlySet<string>;
  /** Listings that have moved in the present window, and those of them whose move went out. */
  readonly moved: Tally;
  readonly passed: Tally;
  /** Something is still held. */
  readonly tripped: boolean;
  readonly liveListings: number;
  /** Those with stock. No other can rise tenfold. */
  readonly stockedListings: number;
  /** Null switches the breaker off. */
  readonly percent: number | null;
  readonly minListings: number;
}

export type Judgement = "pass" | "wait" | "hold";

type Limits = Pick<BreakerFacts, "liveListings" | "stockedListings" | "percent" | "minListings">;

const NEARLY_ALL_PERCENT = 80;
const FEWEST_LISTINGS = 5;

/** Changes that follow each other this closely are a run. */
export const RUN_GAP_MS = 2000;
const SHORTEST_RUN = 3;
/** Sell-outs this close together stop going out once they have reached the limit. */
const SLOW_RUN_GAP_MS = 10_000;
/** A run waits for its end once it has covered this much of the account, or this much of it is in the pipeline at once. */
export const RUN_PERCENT = 25;
export const IN_PIPELINE_PERCENT = 2;
const LONGEST_WAIT_MS = 15_000;
/** Only a zero is urgent. The rest can wait out a long import. */
const LONGEST_IMPORT_WAIT_MS = 300_000;

export const NO_MOVES: Tally = { zero: 0, rise: 0, cut: 0, reprice: 0 };

export function isMassChange({ zero, rise, cut, reprice }: Tally, limits: Limits): boolean {
  const { liveListings, stockedListings, percent, minListings } = limits;
  if (percent === null) return false;
  const isNearlyAll = (count: number, all: number): boolean =>
    all >= FEWEST_LISTINGS && count * 100 >= all * NEARLY_ALL_PERCENT;
  return (
    zero + cut + reprice > Math.max(minListings, (liveListings * percent) / 100) ||
    isNearlyAll(zero + rise + cut, liveListings) ||
    isNearlyAll(rise, stockedListings)
  );
}

/** One judgement for each waiting move, in their order. */
export function judgeMoves(facts: BreakerFacts): Judgement[] {
  if (facts.percent === null) return facts.waiting.map(() => "pass");
  const changes = changesOf(facts);
  const singles = changes.filter(({ products }) => products.size === 1);
  // One product's change is no part of an import that happens to run beside it.
  const runs = new Map([...runsOf(changes), ...runsOf(singles)]);
  const judgements = new Map(
    changes.flatMap((change) => {
      const run = runs.get(change);
      return run && change.waiting.length > 0 ? [[change.id, judgeChange(change, run, facts)] as const] : [];
    }),
  );
  return facts.waiting.map((move) => (move.followsHold ? "hold" : (judgements.get(move.change) ?? "wait")));
}

/** One judgement for each restock, in their order. The moves that count have been judged first, and are among the `known`. */
export function judgeRestocks(
  restocks: readonly Restock[],
  facts: Omit<BreakerFacts, "waiting">,
): Judgement[] {
  if (facts.percent === null) return restocks.map(() => "pass");
  // They wait as long as a tenfold rise would.
  const all = { ...facts, waiting: restocks.map((move) => ({ ...move, direction: "rise" as const })) };
  const changes = changesOf(all);
  const changesThat = (judgement: Judgement): Set<string> =>
    new Set(facts.known.filter((move) => move.judgement === judgement).map(({ change }) => change));
  const [held, undecided] = [changesThat("hold"), changesThat("wait")];
  const mayTrip = (coming: number): boolean =>
    facts.tripped ||
    (["zero", "rise"] as const).some((way) =>
      isMassChange({ ...facts.moved, [way]: facts.moved[way] + coming }, facts),
    );
  const others = changes.filter(({ id, coming }) => held.has(id) || undecided.has(id) || coming.length > 0);

  function judge(change: Change): Judgement {
    const { id, products, coming, waiting, ageMs } = change;
    const isSingle = products.size === 1;
    const run = others.filter(
      (other) =>
        other !== change &&
        Math.abs(other.ageMs - ageMs) < RUN_GAP_MS &&
        (!isSingle || other.products.size === 1),
    );
    const makesRun = (some: readonly Change[]): boolean => some.length + 1 >= SHORTEST_RUN;
    if (held.has(id) || makesRun(run.filter((other) => held.has(other.id)))) return "hold";
    if (undecided.has(id) || isArriving({ ...change, coming: [] }, all)) return "wait";
    const waitedMs = Math.max(...waiting.map((move) => move.waitedMs));
    if (!isSingle && coming.length > 0 && mayTrip(coming.length) && waitedMs < LONGEST_IMPORT_WAIT_MS)
      return "wait";
    const inPipeline = productsOf([...waiting, ...run.flatMap((other) => other.coming)]).size;
    const runIsOpen =
      run.some((other) => undecided.has(other.id)) ||
      (inPipeline > 1 && (facts.tripped || outrunsPipeline(inPipeline, facts)));
    return makesRun(run) && runIsOpen && waitedMs < LONGEST_WAIT_MS ? "wait" : "pass";
  }

  const judgements = new Map(
    changes.filter(({ waiting }) => waiting.length > 0).map((change) => [change.id, judge(change)]),
  );
  return restocks.map((move) => (move.followsHold ? "hold" : (judgements.get(move.change) ?? "wait")));
}

interface Change {
  readonly id: string;
  readonly waiting: readonly WaitingMove[];
  readonly coming: readonly Move[];
  readonly products: ReadonlySet<string>;
  /** It moves several products, even if nothing that is coming counts. */
  readonly isBurst: boolean;
  readonly ageMs: number;
}

interface Run {
  /** It has reached more products than any one of its changes. */
  readonly spreads: boolean;
  readonly products: number;
  /** Products that wait or are coming. */
  readonly undecided: number;
  readonly mayGoOn: boolean;
  readonly waitedMs: number;
}

function judgeChange(change: Change, run: Run, facts: BreakerFacts): Judgement {
  const isOver = facts.tripped || isMassChange(facts.moved, facts);
  if (isOver && change.isBurst) return "hold";
  if (isArriving(change, facts) || isGrowing(run, facts)) return "wait";
  if (isOver && run.products >= SHORTEST_RUN) return "hold";
  return completesSlowRun(change, facts) ? "hold" : "pass";
}

/** Judging the first piece of a change alone would let it through. */
function isArriving({ id, waiting, coming }: Change, facts: BreakerFacts): boolean {
  const hasZeros = waiting.some(({ direction }) => direction === "zero");
  const waits = waiting.map(({ waitedMs }) => waitedMs);
  if (Math.max(...waits) >= (hasZeros ? LONGEST_WAIT_MS : LONGEST_IMPORT_WAIT_MS)) return false;
  const isUnfinished = facts.unfinishedChanges.has(id);
  if (isUnfinished && !hasZeros) return true;
  if ((isUnfinished || facts.largeChanges.has(id)) && Math.min(...waits) < RUN_GAP_MS) return true;
  if (coming.length === 0) return false;
  const mayTrip = ({ direction }: WaitingMove): boolean =>
    isMassChange({ ...facts.moved, [direction]: facts.moved[direction] + coming.length }, facts);
  return facts.tripped || waiting.some(mayTrip);
}

const outrunsPipeline = (products: number, { liveListings, minListings }: Limits): boolean =>
  products > minListings ||
  (liveListings >= FEWEST_LISTINGS && products >= Math.max(2, (liveListings * IN_PIPELINE_PERCENT) / 100));

function isGrowing(run: Run, facts: BreakerFacts): boolean {
  const { tripped, liveListings } = facts;
  if (!run.spreads || !run.mayGoOn || run.waitedMs >= LONGEST_WAIT_MS) return false;
  return (
    tripped ||
    outrunsPipeline(run.undecided, facts) ||
    (liveListings >= FEWEST_LISTINGS &&
      run.products >= Math.max(SHORTEST_RUN, (liveListings * RUN_PERCENT) / 100))
  );
}

/** Changes too far apart to be a run go out one by one, but not beyond the limit. */
function completesSlowRun({ waiting, ageMs }: Change, facts: BreakerFacts): boolean {
  const followsZero = facts.known.some(
    (move) => move.direction === "zero" && move.ageMs > ageMs && move.ageMs - ageMs < SLOW_RUN_GAP_MS,
  );
  const { passed } = facts;
  return [...Map.groupBy(waiting, ({ direction }) => direction)].some(([direction, moves]) => {
    if (direction === "zero" && !followsZero) return false;
    const alike = direction === "zero" || direction === "rise" ? NO_MOVES : passed;
    const listings = new Set(moves.map(({ offerId }) => offerId)).size;
    return isMassChange({ ...alike, [direction]: passed[direction] + listings }, facts);
  });
}

/** Oldest first. */
function changesOf({ waiting, coming, known }: BreakerFacts): Change[] {
  const byChange = <Each extends Move>(moves: readonly Each[]): Map<string, Each[]> =>
    Map.groupBy(moves, ({ change }) => change);
  const [waitingIn, comingIn, sureIn] = [
    byChange(waiting),
    byChange(coming),
    byChange([...waiting, ...known]),
  ];
  return [...byChange([...waiting, ...known, ...coming])]
    .map(([id, moves]) => ({
      id,
      waiting: waitingIn.get(id) ?? [],
      coming: comingIn.get(id) ?? [],
      products: productsOf(moves),
      isBurst: productsOf(sureIn.get(id) ?? []).size > 1,
      ageMs: Math.min(...moves.map(({ ageMs }) => ageMs)),
    }))
    .sort((a, b) => b.ageMs - a.ageMs);
}

const productsOf = (moves: readonly Move[]): Set<string> => new Set(moves.map(({ product }) => product));

function runsOf(changes: readonly Change[]): [Change, Run][] {
  const chains: Change[][] = [];
  for (const [index, change] of changes.entries()) {
    if ((changes[index - 1]?.ageMs ?? Infinity) - change.ageMs < RUN_GAP_MS) chains.at(-1)?.push(change);
    else chains.push([change]);
  }
  return chains.flatMap((chain) => {
    const products = new Set(chain.flatMap((change) => [...change.products])).size;
    const run = {
      products,
      spreads: chain.every((change) => change.products.size < products),
      undecided: productsOf(chain.flatMap(({ waiting, coming }) => [...waiting, ...coming])).size,
      mayGoOn: chain.some(({ ageMs, coming }) => ageMs < RUN_GAP_MS || coming.length > 0),
      waitedMs: Math.max(0, ...chain.flatMap(({ waiting }) => waiting.map(({ waitedMs }) => waitedMs))),
    };
    return chain.map((change): [Change, Run] => [change, run]);
  });
}
