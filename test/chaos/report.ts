import { sum } from "./checker/history.ts";
import { type Guarantee, GUARANTEES, type Judgement } from "./checker/index.ts";
import type { SeedResult } from "./run/run-seed.ts";

const SHOWN_VIOLATIONS = 4;
/** A seed plans over a dozen. */
const LEAST_FAULTED_WRITES_PER_SEED = 5;

export const broken = ({ findings }: Judgement): Guarantee[] =>
  GUARANTEES.filter((name) => findings[name].violations.length > 0);

/** A service that crashes is restarted, and so may break no guarantee. It is a fault all the same. */
export const hasFailed = (result: Judgement & { crashes: number }): boolean =>
  broken(result).length > 0 || result.crashes > 0;

/** Why the run has not shown all that it should, though nothing may have broken. */
export function gapsIn(results: readonly SeedResult[]): string[] {
  const faulted = sum(results.map(({ faultedWrites }) => faultedWrites));
  const wanted = LEAST_FAULTED_WRITES_PER_SEED * results.length;
  return [
    ...GUARANTEES.filter((name) => results.every(({ findings }) => findings[name].facts === 0)).map(
      (name) => `${name} had no facts to judge.`,
    ),
    ...(faulted < wanted ? [`Only ${faulted} writes to orders met a fault, and G13 needs ${wanted}.`] : []),
    ...(results.some(({ work }) => work.addressesFetched)
      ? []
      : ["No address was fetched for G12 to look for."]),
  ];
}

export const allHeld = (results: readonly SeedResult[]): boolean =>
  !results.some(hasFailed) && gapsIn(results).length === 0;

export function describe(title: string, result: SeedResult): string {
  const { findings, injected, seconds, settleSeconds, crashes, keptIn } = result;
  const verdict = broken(result).length === 0 ? "held" : `broke ${broken(result).join(", ")}`;
  return [
    `${title}: ${verdict} (${seconds.toFixed(0)} s, of which ${settleSeconds.toFixed(0)} to settle; ${crashes} crashes)`,
    `  faults: ${injected.toSorted().join(", ")}`,
    `  facts: ${GUARANTEES.map((name) => `${name} ${findings[name].facts}`).join(", ")}`,
    ...GUARANTEES.flatMap((name) => {
      const { violations } = findings[name];
      const more = violations.length - SHOWN_VIOLATIONS;
      return [...violations.slice(0, SHOWN_VIOLATIONS), ...(more > 0 ? [`and ${more} more`] : [])].map(
        (text) => `  ${name}: ${text}`,
      );
    }),
    ...(keptIn === undefined ? [] : [`  Its logs and evidence are in ${keptIn}`]),
  ].join("\n");
}

export function figuresOf(results: readonly SeedResult[]): object {
  const total = (count: (result: SeedResult) => number): number => sum(results.map(count));
  const windows = results.flatMap((result) => result.windows);
  const windowsMs = windows.map(({ ms }) => Math.round(ms)).sort((a, b) => a - b);
  const percentileMs = (share: number): number | null =>
    windowsMs[Math.ceil(share * windowsMs.length) - 1] ?? null;
  const faults = Map.groupBy(results.flatMap(({ injected }) => injected).sort(), (fault) => fault);
  return {
    seeds: results.map(({ seed }) => seed),
    failedSeeds: results.filter(hasFailed).map(({ seed }) => seed),
    guarantees: Object.fromEntries(
      GUARANTEES.map((name) => [
        name,
        {
          facts: total(({ findings }) => findings[name].facts),
          violations: total(({ findings }) => findings[name].violations.length),
        },
      ]),
    ),
    orderWindow: {
      writes: windows.length,
      medianMs: percentileMs(0.5),
      p99Ms: percentileMs(0.99),
      longestMs: percentileMs(1),
      unitsSold: sum(windows.map(({ unitsSold }) => unitsSold)),
    },
    faults: Object.fromEntries([...faults].map(([fault, its]) => [fault, its.length])),
    work: Object.fromEntries(
      Object.keys(results[0]?.work ?? {}).map((name) => [name, total(({ work }) => work[name] ?? 0)]),
    ),
    faultedOrderWrites: total(({ faultedWrites }) => faultedWrites),
    crashes: total(({ crashes }) => crashes),
    longestTakeoverSeconds: Math.round(
      Math.max(0, ...results.flatMap(({ takeoversMs }) => takeoversMs)) / 1000,
    ),
    longestSettleSeconds: Math.round(Math.max(...results.map(({ settleSeconds }) => settleSeconds))),
    seconds: Math.round(total(({ seconds }) => seconds)),
  };
}
