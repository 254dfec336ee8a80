import { waitingFor } from "./waiting";

const owed = {
  ...{
    kind: "stock",
    upToDate: true,
    mode: "live",
    value: 4,
    dirty: true,
    stage: "send",
    status: "confirmed",
  },
  ...{ message: null, leased: false, pending: false, delayedUntil: null, resending: false, controls: [] },
  ...{ connected: true, writeFault: null, orderFault: null, keptBackByOrderGate: false },
};
const later = new Date(1);

test.each([
  [undefined, { dirty: false, controls: ["stop"] }],
  ["pipeline", { dirty: false, upToDate: false }],
  ["dry-run", { dirty: false, mode: "dry-run" }],
  ["turn", {}],
  ["orders", { keptBackByOrderGate: true }],
  ["turn", { value: 0, controls: ["zeros-only"] }],
  ["control", { value: 0, controls: ["stop"] }],
  ["control", { kind: "price", controls: ["off-sale"] }],
  ["control", { kind: "price", controls: ["off-sale"], holidayUntil: new Date(0) }],
  ["turn", { value: 0, controls: ["off-sale"], holidayUntil: new Date(0) }],
  ["person", { stage: "held", status: "held", controls: ["stop"] }],
  ["quarantine", { stage: "held", status: "quarantined" }],
  ["marketplace", { leased: true, pending: true }],
  ["retry", { status: "rejected", delayedUntil: later }],
  ["resend", { resending: true, delayedUntil: later }],
  ["item-limit", { delayedUntil: later }],
  ["account-fault", { writeFault: "Revoked", delayedUntil: later }],
])("it waits for %s given %j", (code, change) => {
  expect(waitingFor({ ...owed, ...change })?.code).toBe(code);
});
