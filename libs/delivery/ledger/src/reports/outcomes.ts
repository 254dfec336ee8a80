// The log line, the span and the metrics of each outcome.

import type { AnyVerdict } from "@shelfsync/ports";
import { meter, SECONDS_BUCKETS, startStep, type Log } from "@shelfsync/runtime";

import type { AuditEntry } from "../audit";
import type { DueRow, LaneIdentity } from "../row";

const deliverySeconds = meter().createHistogram("shelfsync_delivery_seconds", {
  description:
    "The time from a catalog change to its confirmed write. For a change that waited as a wakeup, from when that was due.",
  advice: { explicitBucketBoundaries: SECONDS_BUCKETS },
});

const items = meter().createCounter("shelfsync_delivered_items", {
  description: "Items that were written, held, dry-run or published, by the status in their log line.",
});

/** Prometheus sees no increase in a series that starts above zero. */
export function startItemCounts({ marketplace, kind }: LaneIdentity): void {
  for (const status of ["confirmed", "deferred", "rejected", "unknown"])
    items.add(0, { marketplace, action: `set-${kind}`, status });
}

export function reportDeliveryTimes(
  { kind, marketplace }: LaneIdentity,
  rows: readonly DueRow[],
  verdicts: ReadonlyMap<string, AnyVerdict>,
): void {
  for (const row of rows.filter(({ target }) => verdicts.get(target)?.status === "confirmed"))
    deliverySeconds.record((Date.now() - row.changedAt.getTime()) / 1000, { kind, marketplace });
}

/** One log line per item, and the last step of its trace. `log` already carries the tenant, marketplace and account. */
export function reportEntries(log: Log, marketplace: string, entries: readonly AuditEntry[]): void {
  for (const { sku, target, action, value, status, latencyMs, vendorCode, message, traceparent } of entries) {
    const failed = status === "rejected" || status === "unknown";
    items.add(1, { marketplace, action, status });
    const step = traceparent
      ? startStep(action, {
          traceparent,
          startedAt: new Date(Date.now() - (latencyMs ?? 0)),
          attributes: { marketplace, target, value, status, vendor_code: vendorCode },
        })
      : undefined;
    step?.end(failed);
    log[failed ? "warn" : "info"](
      {
        // Even if undefined, so that the batch's trace does not stand in for the item's.
        trace_id: step?.traceId,
        sku,
        target,
        action,
        value,
        status,
        latency_ms: latencyMs ?? null,
        vendor_code: vendorCode ?? null,
        detail: message,
      },
      "item",
    );
  }
}
