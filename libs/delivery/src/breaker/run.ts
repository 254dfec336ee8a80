// The breaker holds a change that zeroes, multiplies or reprices much of an account, until a person releases it.

import type { Sql } from "@shelfsync/catalog";
import {
  CUT_PERCENT,
  isMassChange,
  judgeMoves,
  NO_MOVES,
  type BreakerFacts,
  type Direction,
} from "@shelfsync/domain";

import type { AccountContext } from "../account-workers";
import { decideRows, type Decision } from "../ledger/decide";
import { BREAKER_CODE } from "./conditions";
import { readSurroundings, selectAtBreaker, type BreakerLane, type RowAtBreaker } from "./history";
import { readCounts, saveMoves } from "./moves";

type CountedRow = RowAtBreaker & { readonly direction: Direction };

const WORDS: Record<Direction, string> = {
  zero: "went to zero",
  rise: "rose in stock tenfold or more",
  cut: `fell in price by over ${CUT_PERCENT}%`,
  reprice: "were repriced",
};

/** Passes or holds the rows that wait at the breaker. It leaves those whose change is still arriving. */
export async function runBreaker(context: AccountContext, kind: BreakerLane["kind"]): Promise<void> {
  const { database, account, log } = context;
  const lane = { ...account, kind };
  const rows = await selectAtBreaker(database, lane);
  const decisions = rows.filter((row) => !row.direction).map((row): Decision => ({ row, stage: "send" }));
  const waiting = rows.filter((row): row is CountedRow => row.direction !== null);
  if (waiting.length > 0) {
    const facts = await readFacts(database, lane, waiting);
    const judgements = judgeMoves(facts);
    const judged = waiting.flatMap((row, index) =>
      judgements[index] === "wait" ? [] : [{ ...row, held: judgements[index] === "hold" }],
    );
    const outcome = { status: "held", code: BREAKER_CODE, message: describe(facts) } as const;
    if (judgements.includes("hold"))
      log.error({ kind }, `the breaker holds a mass change: ${outcome.message}`);
    // First, so that a crash cannot leave a move uncounted.
    await saveMoves(database, lane, judged);
    for (const row of judged)
      decisions.push(row.held ? { row, stage: "held", outcome, dueInMs: 0 } : { row, stage: "send" });
  }
  await decideRows(context, kind, decisions);
}

async function readFacts(sql: Sql, lane: BreakerLane, waiting: readonly CountedRow[]): Promise<BreakerFacts> {
  const { neighbours, largeChanges, runningImports } = await readSurroundings(sql, lane, waiting);
  const targets = new Set(waiting.map(({ target }) => target));
  const others = neighbours.filter(({ target }) => !targets.has(target));
  const coming = others.filter(({ state }) => state === "coming");
  const unseenZeros = others.filter(({ state }) => state === "unseen-zero").map(({ offerId }) => offerId);
  const counts = await readCounts(sql, lane, unseenZeros, waiting.length + others.length);
  const stillComing = largeChanges.filter((id) => coming.some(({ change }) => change === id));
  return {
    ...counts,
    waiting,
    coming,
    known: [...counts.known, ...others.filter(({ state }) => state !== "coming")],
    largeChanges: new Set(largeChanges),
    unfinishedChanges: new Set([...runningImports, ...stillComing]),
    moved: { ...NO_MOVES, ...counts.moved },
    passed: { ...NO_MOVES, ...counts.passed },
  };
}

function describe(facts: BreakerFacts): string {
  if (facts.tripped || !isMassChange(facts.moved, facts))
    return "It is part of a mass change, or of a burst that followed one";
  const moves = (Object.keys(WORDS) as Direction[])
    .filter((direction) => facts.moved[direction] > 0)
    .map((direction) => `${facts.moved[direction]} ${WORDS[direction]}`);
  return `Of ${facts.liveListings} live listings, ${moves.join(" and ")} within minutes`;
}
