// The targets, each against an earlier commit in the same run.
import { rounded } from "../support/stats.ts";

const MOST_MEGABYTES = 300;
/** Of the changes that were to be made. A writer that is held up makes an easier run. */
const LEAST_SHARE_COMMITTED = 0.95;

/** A figure that leaves work undone is only a lower bound, and meets nothing. */
const isWhole = ({ perSecond, changesPerSecond, sellOuts, others }) =>
  sellOuts.missing + others.missing === 0 && changesPerSecond >= LEAST_SHARE_COMMITTED * perSecond;

const ratio = (ours, theirs, atMost, counts) => ({
  ratio: rounded(ours / theirs, 3),
  atMost: rounded(atMost, 3),
  met: counts && ours <= atMost * theirs,
});

export function judge(ours, theirs) {
  const megabytes = Math.max(
    ...Object.values(ours).flatMap(({ peakMegabytes }) => Object.values(peakMegabytes)),
  );
  const { saleReserved } = ours.idle;
  const p99Of = (kind) =>
    ratio(ours.peak[kind].p99Ms, theirs.busy[kind].p99Ms, 1, isWhole(ours.peak) && isWhole(theirs.busy));
  return {
    idleCpu: ratio(
      ours.idle.cores,
      theirs.idle.cores,
      1 / 4,
      ours.idle.accountFaults + theirs.idle.accountFaults === 0,
    ),
    busyCpu: ratio(ours.busy.cores, theirs.busy.cores, 1 / 3, isWhole(ours.busy) && isWhole(theirs.busy)),
    sellOutP99: p99Of("sellOuts"),
    othersP99: p99Of("others"),
    saleReserved: ratio(
      saleReserved.meanMs,
      theirs.idle.saleReserved.meanMs,
      1.4,
      saleReserved.missing + theirs.idle.saleReserved.missing === 0,
    ),
    memory: { megabytes, under: MOST_MEGABYTES, met: megabytes < MOST_MEGABYTES },
  };
}
