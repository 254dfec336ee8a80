// The evidence, arranged for the questions that several guarantees ask.
import type { Account, Change, Committed, Era, Evidence, LedgerRow, Outcome, Product } from "./evidence.ts";

export const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

export const isDuring = (era: Era, ms: number): boolean => ms >= era.fromMs && ms < era.untilMs;

export const targetOf = (row: Pick<LedgerRow, "kind" | "account" | "sku">): string =>
  `${row.kind} of ${row.sku} on ${row.account}`;

export function listings({ accounts, products }: Outcome): { account: Account; product: Product }[] {
  return accounts.flatMap((account) =>
    products.filter(({ tenant }) => tenant === account.tenant).map((product) => ({ account, product })),
  );
}

export function accountNamed({ accounts }: Outcome, name: string): Account {
  const account = accounts.find((each) => each.name === name);
  if (!account) throw new Error(`The evidence has no account ${name}`);
  return account;
}

/** A row's change, with the version that it replaced. */
export interface Step<Row> {
  readonly before: Committed<Row> | undefined;
  readonly after: Committed<Row>;
}

export function steps<Row>(versions: readonly Committed<Row>[], keyOf: (row: Row) => string): Step<Row>[] {
  const latest = new Map<string, Committed<Row>>();
  return versions.map((after) => {
    const before = latest.get(keyOf(after));
    latest.set(keyOf(after), after);
    return { before, after };
  });
}

/** Each once, though the eras share their past. */
export function ledgerSteps({ eras }: Evidence): Step<LedgerRow>[] {
  return eras.flatMap((era) =>
    steps(era.ledger, targetOf).filter(({ after }) => isDuring(era, after.committedMs)),
  );
}

export const isClaim = ({ before, after }: Step<LedgerRow>): boolean =>
  after.leaseId !== null && after.leaseId !== before?.leaseId;

export const endsLease = ({ before, after }: Step<LedgerRow>): boolean =>
  Boolean(before?.leaseId) && after.leaseId === null;

export const isConfirmation = ({ before, after }: Step<LedgerRow>): boolean =>
  after.status === "confirmed" && after.confirmedMs !== (before?.confirmedMs ?? null);

/** A value that a call set. It was applied at `atMs`, which may be long after it arrived. */
export interface Write extends Change {
  readonly arrivedMs: number;
}

/** In the order of their arrival. */
export function writes({ calls, changes }: Evidence): Write[] {
  const arrivals = new Map(calls.map(({ seq, atMs }) => [seq, atMs]));
  return changes
    .filter(({ cause }) => cause === "api")
    .map((change) => {
      const arrivedMs = arrivals.get(change.call ?? NaN);
      if (arrivedMs === undefined) throw new Error(`No call in the evidence set the ${targetOf(change)}`);
      return { ...change, arrivedMs };
    })
    .sort((a, b) => (a.call ?? 0) - (b.call ?? 0));
}

export type Shown = (
  target: Pick<Change, "kind" | "account" | "sku">,
  fromMs: number,
  untilMs: number,
) => number[];

/** Gives every value that a marketplace showed for a target at some moment of a period. */
export function shownValues({ changes, end }: Evidence): Shown {
  const byTarget = Map.groupBy(changes, targetOf);
  return (target, fromMs, untilMs) => {
    const all = byTarget.get(targetOf(target)) ?? [];
    const offer = end.offers.find(({ account, sku }) => account === target.account && sku === target.sku);
    const unchanged = target.kind === "stock" ? offer?.quantity : offer?.priceMinor;
    const atStart = all.findLast(({ atMs }) => atMs < fromMs)?.to ?? all[0]?.from ?? unchanged ?? NaN;
    return [atStart, ...all.filter(({ atMs }) => atMs >= fromMs && atMs <= untilMs).map(({ to }) => to)];
  };
}

/** A product's stock in the catalog, after a transaction that changed it. */
export interface Balance {
  readonly committedMs: number;
  readonly transaction: number;
  readonly onHand: number;
  readonly reserved: number;
}

export function balances(era: Era, sku: string): Balance[] {
  const ofSku = <Row extends { sku: string }>(rows: readonly Row[]): Row[] =>
    rows.filter((row) => row.sku === sku);
  const moves = [
    ...steps(ofSku(era.levels), () => sku).map(({ before, after }) => ({
      ...after,
      onHand: after.onHand - (before?.onHand ?? 0),
      reserved: 0,
    })),
    ...steps(ofSku(era.reservations), ({ key }) => key).map(({ before, after }) => ({
      ...after,
      onHand: 0,
      reserved: after.units - (before?.units ?? 0),
    })),
  ];
  let [onHand, reserved] = [0, 0];
  return [...Map.groupBy(moves, (move) => move.transaction)]
    .map(([transaction, its]) => ({
      transaction,
      its,
      committedMs: Math.max(...its.map((move) => move.committedMs)),
    }))
    .sort((a, b) => a.committedMs - b.committedMs)
    .map(({ transaction, its, committedMs }) => ({
      transaction,
      committedMs,
      onHand: (onHand += sum(its.map((move) => move.onHand))),
      reserved: (reserved += sum(its.map((move) => move.reserved))),
    }));
}
