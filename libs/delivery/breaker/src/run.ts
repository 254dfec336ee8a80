import type { Sql } from "@shelfsync/catalog";
import {
  CUT_PERCENT,
  isMassChange,
  judgeMoves,
  judgeRestocks,
  NO_MOVES,
  type BreakerFacts,
  type Direction,
  type Judgement,
} from "@shelfsync/domain";
import { BREAKER_CODE, decideRows, type Decision, type LedgerContext } from "@shelfsync/ledger";

import { readNeighbourhood, selectAtBreaker, type BreakerLane, type RowAtBreaker } from "./history";
import { readCounts, saveMoves } from "./moves";

type CountedRow = RowAtBreaker & { readonly direction: Direction };
type JudgedRow = RowAtBreaker & { readonly judgement: Judgement };

const PART_OF_MASS_CHANGE = "It is part of a mass change, or of a burst that followed one";

const WORDS: Record<Direction, string> = {
  zero: "went to zero",
  rise: "rose in stock tenfold or more",
  cut: `fell in price by over ${CUT_PERCENT}%`,
  reprice: "were repriced",
};

/** Passes or holds the rows that wait at the breaker. It leaves those whose change is still arriving. */
export async function runBreaker(context: LedgerContext, kind: BreakerLane["kind"]): Promise<void> {
  const { database, account } = context;
  const lane = { ...account, kind };
  const rows = await selectAtBreaker(database, lane);
  const waiting = rows.filter((row): row is CountedRow => !!row.direction && row.direction !== "restock");
  const restocks = rows.filter(({ direction }) => direction === "restock");
  const decisions = rows.filter((row) => !row.direction).map((row): Decision => ({ row, stage: "send" }));

  let judged: (CountedRow & JudgedRow)[] = [];
  let message = PART_OF_MASS_CHANGE;
  if (waiting.length > 0) {
    const facts = { ...(await readFacts(database, lane, waiting)), waiting };
    judged = withJudgements(waiting, judgeMoves(facts));
    message = describe(facts);
    decisions.push(...(await recordJudgements(context, lane, judged, message)));
  }
  // Restocks are not counted, and are held only with the change that they belong to.
  if (restocks.length > 0) {
    const judgements = judgeRestocks(restocks, await readFacts(database, lane, restocks, judged));
    decisions.push(...(await recordJudgements(context, lane, withJudgements(restocks, judgements), message)));
  }
  // Last, so that a crash cannot leave a move uncounted.
  await decideRows(context, kind, decisions);
}

/** Remembers the moves, and gives what is to become of their rows. */
async function recordJudgements(
  { database, log }: LedgerContext,
  lane: BreakerLane,
  rows: readonly JudgedRow[],
  message: string,
): Promise<Decision[]> {
  const judged = rows
    .filter(({ judgement }) => judgement !== "wait")
    .map((row) => ({ ...row, held: row.judgement === "hold" }));
  if (judged.some(({ held }) => held))
    log.error({ kind: lane.kind }, `the breaker holds a mass change: ${message}`);
  const moves = judged.filter(({ held, direction }) => held || direction !== "restock");
  await saveMoves(database, lane, moves);
  const outcome = { status: "held", code: BREAKER_CODE, message } as const;
  return judged.map((row) =>
    row.held ? { row, stage: "held", outcome, dueInMs: 0 } : { row, stage: "send" },
  );
}

const withJudgements = <Row>(
  rows: readonly Row[],
  judgements: readonly Judgement[],
): (Row & { judgement: Judgement })[] =>
  rows.map((row, index) => ({ ...row, judgement: judgements[index] ?? "wait" }));

/** `judged` are the rows that this step has dealt with already. */
async function readFacts(
  sql: Sql,
  lane: BreakerLane,
  waiting: readonly RowAtBreaker[],
  judged: readonly (CountedRow & JudgedRow)[] = [],
): Promise<Omit<BreakerFacts, "waiting">> {
  const { neighbours, largeChanges, runningImports } = await readNeighbourhood(sql, lane, waiting);
  const targets = new Set([...waiting, ...judged].map(({ target }) => target));
  const others = neighbours.filter(({ target }) => !targets.has(target));
  const coming = others.filter(({ state }) => state === "coming");
  const unseenZeros = others.filter(({ state }) => state === "unseen-zero");
  const atBreaker = others.filter(({ state }) => state === "at-breaker");
  const unseenOffers = unseenZeros.map(({ offerId }) => offerId);
  const awaitsRises = coming.length > 0 && waiting.some(({ direction }) => direction === "restock");
  const counts = await readCounts(sql, lane, unseenOffers, waiting.length + others.length, awaitsRises);
  const stillComing = largeChanges.filter((id) => coming.some(({ change }) => change === id));
  return {
    ...counts,
    coming,
    known: [
      ...counts.known,
      ...judged,
      ...unseenZeros,
      ...atBreaker.map((move) => ({ ...move, judgement: "wait" as const })),
    ],
    largeChanges: new Set(largeChanges),
    unfinishedChanges: new Set([...runningImports, ...stillComing]),
    moved: { ...NO_MOVES, ...counts.moved },
    passed: { ...NO_MOVES, ...counts.passed },
  };
}

function describe(facts: BreakerFacts): string {
  if (facts.tripped || !isMassChange(facts.moved, facts)) return PART_OF_MASS_CHANGE;
  const moves = (Object.keys(WORDS) as Direction[])
    .filter((direction) => facts.moved[direction] > 0)
    .map((direction) => `${facts.moved[direction]} ${WORDS[direction]}`);
  return `Of ${facts.liveListings} live listings, ${moves.join(" and ")} within minutes`;
}
