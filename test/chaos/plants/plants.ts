import type { Guarantee } from "../checker/index.ts";

/** A mistake that a programmer could make, as one edit to each of some built files. */
export interface Plant {
  readonly name: string;
  readonly breaks: Guarantee;
  readonly files: readonly string[];
  readonly sound: string;
  readonly faulty: string;
}

export const PLANTS: readonly Plant[] = [
  {
    name: "bridge-skips-prices",
    breaks: "G1",
    files: ["services/cdc-bridge/dist/changes.js"],
    sound: "CAUSES_BEYOND_STOCK.has(cause)",
    faulty: 'cause === "listings"',
  },
  {
    name: "no-resend-after-timeout",
    breaks: "G2",
    files: ["libs/delivery/ledger/dist/outcome.js"],
    sound: "resendAfter: after(timing.lateApplyMs)",
    faulty: "resendAfter: null",
  },
  {
    name: "silence-confirms",
    breaks: "G3",
    files: ["libs/delivery/ledger/dist/settle.js"],
    sound: "verdicts.get(row.target)",
    faulty:
      '((given) => given?.status === "unknown" ? { status: "confirmed" } : given)(verdicts.get(row.target))',
  },
  {
    name: "gate-ignores-order-sequence",
    breaks: "G4",
    files: ["libs/delivery/ledger/dist/order-gate.js"],
    sound: "${row}.order_sequence >= (",
    faulty: "0 <= (",
  },
  {
    name: "ships-twice",
    breaks: "G5",
    files: ["libs/catalog/dist/orders/save-order-plan.js"],
    sound: "key, plan.shipments)",
    faulty: "key, [...plan.shipments, ...plan.shipments])",
  },
  {
    name: "ignores-retry-header",
    breaks: "G6",
    files: ["libs/delivery/budgets/dist/rule.js"],
    sound: "nowMs + forMs + burstMs(limit)",
    faulty: "nowMs + burstMs(limit)",
  },
  {
    name: "oldest-first",
    breaks: "G7",
    files: ["libs/delivery/ledger/dist/due.js"],
    sound: "${_row.MOST_URGENT_FIRST} LIMIT $4",
    faulty: "ORDER BY l.dirty_since LIMIT $4",
  },
  {
    name: "one-connection-for-all",
    breaks: "G8",
    files: ["libs/delivery/transport/dist/transport.js"],
    sound: "maxResponseSize: MAX_REPLY_BYTES",
    faulty: "maxResponseSize: MAX_REPLY_BYTES, connections: 1",
  },
  {
    name: "no-floor",
    breaks: "G9",
    files: ["libs/domain/dist/price.js"],
    sound: "if (priceMinor < floorMinor)",
    faulty: "if (priceMinor < floorMinor / 100)",
  },
  {
    name: "gives-up-on-rejection",
    breaks: "G10",
    files: ["libs/delivery/ledger/dist/outcome.js"],
    sound: "return failed(30_000, 3_600_000);",
    faulty: "return { ...row, dirtySince: superseded ? row.dirtySince : null };",
  },
  {
    name: "zeros-pass-the-kill-switch",
    breaks: "G11",
    files: ["libs/delivery/ledger/dist/claim.js", "libs/delivery/ledger/dist/lane-status.js"],
    sound: "'stop'",
    faulty: "'stopped'",
  },
  {
    name: "echoed-key-is-kept",
    breaks: "G12",
    files: ["libs/delivery/transport/dist/transport.js"],
    sound: "text: redact(reply.text)",
    faulty: "text: reply.text",
  },
  {
    name: "repeats-without-waiting",
    breaks: "G13",
    files: ["libs/domain/dist/write-log.js"],
    sound: "if (readAtMs < last.settlesAtMs)",
    faulty: 'if (last.outcome === "accepted" && readAtMs < last.settlesAtMs)',
  },
];
