export interface Finding {
  /** Only `failed` makes the doctor fail. */
  readonly verdict: "ok" | "warning" | "failed" | "not-checked";
  readonly check: string;
  readonly found: string;
  readonly remedy: string | null;
}

export type Problem = Omit<Finding, "check">;

export const failed = (found: string, remedy: string): Problem => ({ verdict: "failed", found, remedy });
export const warning = (found: string, remedy: string): Problem => ({ verdict: "warning", found, remedy });

/** The problems that there are, or else one finding that says `whenWell`. */
export function judged(check: string, whenWell: string, problems: readonly (Problem | false)[]): Finding[] {
  const real = problems.filter((problem) => problem !== false);
  if (real.length === 0) return [{ check, verdict: "ok", found: whenWell, remedy: null }];
  return real.map((problem) => ({ check, ...problem }));
}

/** One problem for all the items that have it, which it is given by name. */
export function among<Item extends { readonly name: string }>(
  items: readonly Item[],
  hasProblem: (item: Item) => boolean,
  problem: (names: string) => Problem,
): Problem | false {
  const names = items.filter(hasProblem).map(({ name }) => name);
  return names.length > 0 && problem(names.toSorted().join(", "));
}

export const MIGRATE = "Run `shelfsync migrate`.";
