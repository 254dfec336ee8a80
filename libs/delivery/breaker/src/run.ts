// The breaker holds a change that zeroes, multiplies or reprices much of an account, until a person releases it.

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

import { readSurroundings, selectAtBreaker, type BreakerLane, type RowAtBreaker } from "./history";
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
  const { database, account, log } = context;
  const lane = { ...account, kind };
  const rows = await selectAtBreaker(database, lane);
  const decisions = rows.filter((row) => !row.direction).map((row): Decision => ({ row, stage: "send" }));

  async function settle(moves: readonly JudgedRow[], message: string): Promise<void> {
    const outcome = { status: "held", code: BREAKER_CODE, message } as const;
    const judged = moves
      .filter(({ judgement }) => judgement !== "wait")
      .map((row) => ({ ...row, held: row.judgement === "hold" }));
    if (judged.some(({ held }) => held)) log.error({ kind }, `the breaker holds a mass change: ${message}`);
    // First, so that a crash cannot leave a move uncounted.
    await saveMoves(
      database,
      lane,
      judged.filter(({ held, direction }) => held || direction !== "restock"),
    );
    for (const row of judged)
      decisions.push(row.held ? { row, stage: "held", outcome, dueInMs: 0 } : { row, stage: "send" });
  }

  const waiting = rows.filter(
    (row): row is CountedRow => row.direction !== null && row.direction !== "restock",
  );
  let counted: (CountedRow & JudgedRow)[] = [];
  let message = PART_OF_MASS_CHANGE;
  if (waiting.length > 0) {
    const facts = { ...(await readFacts(database, lane, waiting)), waiting };
    counted = withJudgements(waiting, judgeMoves(facts));
    message = describe(facts);
    await settle(counted, message);
  }
  const restocks = rows.filter(({ direction }) => direction === "restock");
  if (restocks.length > 0) {
    const facts = await readFacts(database, lane, restocks, counted);
    await settle(withJudgements(restocks, judgeRestocks(restocks, facts)), message);
  }
  await decideRows(context, kind, decisions);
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
  const { neighbours, largeChanges, runningImports } = await readSurroundings(sql, lane, waiting);
  const targets = new Set([...waiting, ...judged].map(({ target }) => target));
  const others = neighbours.filter(({ target }) => !targets.has(target));
  const coming = others.filter(({ state }) => state === "coming");
  const unseenZeros = others.filter(({ state }) => state === "unseen-zero").map(({ offerId }) => offerId);
  const awaitsRises = coming.length > 0 && waiting.some(({ direction }) => direction === "restock");
  const counts = await readCounts(sql, lane, unseenZeros, waiting.length + others.length, awaitsRises);
  const stillComing = largeChanges.filter((id) => coming.some(({ change }) => change === id));
  return {
    ...counts,
    coming,
    known: [
      ...counts.known,
      ...judged,
      ...others.filter(({ state }) => state === "unseen-zero"),
      ...others
        .filter(({ state }) => state === "at-breaker")
        .map((move) => ({ ...move, judgement: "wait" as const })),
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
