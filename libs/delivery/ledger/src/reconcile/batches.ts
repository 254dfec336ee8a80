export const BATCH = 1000;
/** The rest of a batch goes to those that have waited longest, so that a busy account still finishes its pass. */
export const RISKIEST = 750;

export interface DueTarget {
  readonly target: string;
  /** Lowest for the one that has been due longest. */
  readonly placeByAge: number;
}

/** `due` is riskiest first, and so are both parts of the result. */
export function takeBatch(due: readonly DueTarget[]): { batch: string[]; left: DueTarget[] } {
  const oldest = due
    .slice(RISKIEST)
    .sort((a, b) => a.placeByAge - b.placeByAge)
    .slice(0, BATCH - RISKIEST);
  const taken = new Set([...due.slice(0, RISKIEST), ...oldest]);
  return {
    batch: due.filter((each) => taken.has(each)).map(({ target }) => target),
    left: due.filter((each) => !taken.has(each)),
  };
}
