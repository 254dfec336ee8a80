import { checkPrice } from "@shelfsync/domain";
import { alreadyShown, type Decision, type UncheckedPrice } from "@shelfsync/ledger";

interface HourlyLimit {
  readonly writes: number | null;
  readonly hourMs: number;
}

/** Where a changed price goes next. */
export function guardPrice(row: UncheckedPrice, limit: HourlyLimit): Decision {
  const check = checkPrice({ ...row, wanted: row.detail, maxStepPercent: row.detail.maxStepPercent });
  if (check.kind === "hold") return { row, stage: "held", outcome: { status: "held", ...check.hold } };
  if (check.kind === "already-shown") return alreadyShown(row, "The marketplace has this price");
  if (check.kind === "promoted") {
    const message = `Sending it would end the marketplace's promotion "${check.promotionName}". It goes once that is over`;
    return {
      row,
      stage: "check",
      dueInMs: limit.hourMs,
      outcome: { status: "held", code: "marketplace-promotion", message },
    };
  }
  // The last write of the hour is kept back, so that a wrong price can always be put right.
  const allowed = limit.writes === null ? Infinity : limit.writes - (check.corrects ? 0 : 1);
  const blockingAgeMs = row.writeAgesMs[allowed - 1];
  if (blockingAgeMs === undefined) return { row, stage: check.reprices ? "breaker" : "send", dueInMs: 0 };
  const message = `It has had ${row.writeAgesMs.length} of its ${limit.writes ?? 0} changes for this hour`;
  return {
    row,
    stage: "check",
    dueInMs: limit.hourMs - blockingAgeMs,
    outcome: { status: "deferred", code: "hourly-limit", message },
  };
}
