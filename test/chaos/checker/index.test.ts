import { GUARANTEES, hasSettled, judge } from "./index.ts";
import { ACCOUNT, act, call, change, committed, OTHER, partCall, soundHistory } from "./sound-history.ts";

const set = Object.assign;
const version = ({ eras }, atMs) => eras[0].ledger.find(({ committedMs }) => committedMs === atMs);
const changeAt = ({ changes }, atMs) => changes.find((each) => each.atMs === atMs);
const sale = ({ end }, id) => end.sales.find(({ orderId }) => orderId === id);
const restoreFrom = ({ journal }, backupMs) =>
  journal.restores.push({ backupMs, fromMs: 58_000, untilMs: 59_000 });
const shipAgain = ({ acts }) => acts.push(act(59_500, "7", "pack-part", { shippedUnits: 1 }));

function write(history, atMs, ...what) {
  history.calls.push(call(atMs));
  history.changes.push(change(atMs, ...what));
}

function revertTo({ journal }, atMs, value) {
  journal.prices.push({ sku: "MUG", value, isRevert: true, begunMs: atMs, doneMs: atMs });
}

test("a sound history passes, with facts behind every guarantee", () => {
  const { findings, windows } = judge(soundHistory());
  for (const name of GUARANTEES) {
    expect({ name, violations: findings[name].violations }).toEqual({ name, violations: [] });
    expect(findings[name].facts).toBeGreaterThan(0);
  }
  expect(windows.map(({ ms }) => ms)).toEqual([110, 110, 160]);
  expect(hasSettled(soundHistory())).toBe(true);
});

test("a sale between the poll and the write is measured, and is no violation of G4", () => {
  const history = soundHistory();
  history.end.sales.push({ ...history.end.sales[0], orderId: "2", units: 3, placedMs: 2305 });
  history.eras[0].lines.push(committed(6000, { ...history.end.lines[0], orderId: "2" }));
  const { findings, windows } = judge(history);
  expect(findings.G4.violations).toEqual([]);
  expect(windows[0]).toEqual({ ms: 110, unitsSold: 3 });
});

test("a revert to a price that was on sale restarts G9's window", () => {
  const history = soundHistory();
  write(history, 21_000, "MUG", 1100, 1400, { kind: "price" });
  write(history, 22_000, "MUG", 1400, 1100, { kind: "price" });
  write(history, 23_000, "MUG", 1100, 900, { kind: "price" });
  expect(judge(history).findings.G9.violations).toEqual([expect.stringContaining("from 1400 to 900")]);
  revertTo(history, 21_900, 1100);
  expect(judge(history).findings.G9.violations).toEqual([]);
});

test("a restore may lose a request that is newer than its backup, and leave a pending part on Ozon to a person", () => {
  const history = soundHistory();
  restoreFrom(history, 44_000);
  history.end.requests.splice(1);
  set(history.end.requests[0], { state: "refused", code: "restored" });
  history.refusalsInInbox.push(1);
  expect(judge(history).findings.G13.violations).toEqual([]);
});

test("a write that was turned away for its token needs no reading before its repeat", () => {
  const history = soundHistory();
  history.calls.splice(-2, 0, partCall(43_150, { status: 401 }));
  expect(judge(history).findings.G13.violations).toEqual([]);
});

test("a count puts back on sale what was cancelled for lack of stock before it", () => {
  const history = soundHistory();
  history.journal.recounts.push({ sku: "BOWL", after: [`8 on ${OTHER}`] });
  expect(judge(history).findings.G5.violations).toEqual([
    expect.stringContaining("6 reserved, not 10 and 4"),
  ]);
});

test("a run has not settled while a request is pending, and only writes to orders count as G13's faults", () => {
  const history = soundHistory();
  set(history.end.requests[0], { state: "pending" });
  expect(hasSettled(history)).toBe(false);
  expect(judge(history).faultedWrites).toBe(1);
});

const DOCTORINGS = [
  ["G1", "shows 9 and should show 8", (h) => set(h.end.offers[0], { quantity: 9 })],
  ["G1", "shows 1000 and should show 1100", (h) => set(h.end.offers[0], { priceMinor: 1000 })],
  ["G1", "dirty, rejected", (h) => set(h.end.ledger[0], { dirty: true, status: "rejected" })],

  ["G2", "went back to an older version", (h) => set(version(h, 31_000), { version: 2 })],
  ["G2", "though an older 8 was confirmed", (h) => set(version(h, 2400), { value: 7 })],
  ["G2", "until when a lost one could land", (h) => set(version(h, 6400), { sentMs: 4000 })],
  ["G2", "50 overtook a pending write", (h) => set(version(h, 3700), { code: "overtaken" })],
  [
    "G2",
    "when no write was owed any more",
    (h) => {
      set(
        h.calls.find(({ fault }) => fault === "hang"),
        { fault: "late-apply" },
      );
      h.changes.push(change(9000, "CUP", 50, 50, { call: 3610 }));
    },
  ],
  ["G2", "was sent a stale 50", (h) => write(h, 36_000, "CUP", 60, 50)],

  ["G3", "confirmed as 50 at .*, which it did not show", (h) => set(changeAt(h, 6310), { atMs: 9000 })],
  [
    "G3",
    "neither written nor read after the cancel",
    (h) => h.changes.push(change(9000, "MUG", 8, 10, { cause: "cancel" })),
  ],

  ["G4", "was sent 10 at .*, which ignores an order", (h) => set(changeAt(h, 2310), { to: 10 })],
  ["G4", "without a fresh read of its orders", (h) => h.eras[0].polls.pop()],
  ["G4", "claims to cover order 1", (h) => set(h.eras[0].lines[0], { committedMs: 2200 })],
  ["G4", "without a fresh read of its orders", (h) => set(h.accounts[0], { marketplace: "amazon" })],

  ["G5", "has MUG, though its SKU is now MUG~1", (h) => set(h.end.skusInUse[0], { stored: "MUG" })],
  ["G5", "4 reserved, not 10 and 2", (h) => set(h.end.inventory[0], { reserved: 4 })],
  ["G5", "is 2 new, and stored as", (h) => h.end.lines.push(h.end.lines[0])],
  ["G5", "was never placed", (h) => h.end.lines.push({ ...h.end.lines[0], orderId: "9" })],
  ["G5", "reserved moved by 0", (h) => set(h.eras[0].reservations[0], { transaction: 2001 })],
  [
    "G5",
    "dated count of 10 moved MUG by 2",
    (h) => h.eras[0].levels.push(committed(8050, { sku: "MUG", onHand: 12 })),
  ],
  ["G5", "moved back", (h) => h.eras[0].lines.push(committed(9000, { ...h.end.lines[0], open: 3 }))],
  [
    "G5",
    "went from cancelled to active",
    ({ eras: [{ orders }] }) => orders.unshift({ ...orders[0], status: "cancelled" }),
  ],
  [
    "G5",
    "4 reserved, not 10 and 6",
    (h) =>
      set(
        h.end.inventory.find(({ sku }) => sku === "BOWL"),
        { reserved: 4 },
      ),
  ],
  [
    "G5",
    "BOWL opened -2 and shipped 0, but reserved moved by -2",
    (h) => h.eras[0].reservations.push(committed(51_000, { key: "8", sku: "BOWL", units: 0 })),
  ],

  ["G6", "went over the limit", (h) => h.calls.push(call(9000, { status: 429 }))],
  ["G6", "wrote to an item too soon", (h) => set(h.itemThrottles, { [ACCOUNT]: 1 })],
  [
    "G6",
    "wrote to CUP twice in 500 ms",
    (h) => h.calls.push(...[9000, 9500].map((atMs) => call(atMs, { text: '"CUP"' }))),
  ],
  ["G6", "was told to wait", (h) => h.calls.push(call(4000, { account: "other-ozon", path: "/orders" }))],
  [
    "G6",
    "made over 30 calls",
    (h) => {
      set(h.accounts[1], { marketplace: "marktplaats", speed: 1 });
      for (let index = 0; index < 40; index++)
        h.calls.push(call(9000 + 100 * index, { account: "other-ozon" }));
    },
  ],

  [
    "G7",
    "sent MUG ahead of the sell-out of PLATE",
    ({ eras: [{ ledger }] }) => {
      const plate = ledger.find(({ committedMs }) => committedMs === 3150);
      ledger.splice(
        ledger.findIndex(({ committedMs }) => committedMs > 1500),
        0,
        committed(1500, { ...plate, readyMs: 1500 }),
      );
    },
  ],

  ["G8", "took over 6000 ms", (h) => set(changeAt(h, 3410), { atMs: 13_000 })],
  ["G8", "another seller's KITE", (h) => set(h.calls[1], { text: '{"offer_id":"KITE"}' })],
  ["G8", "key got 200", (h) => set(h.journal.trespasses[0], { status: 200 })],

  ["G9", "to 800 at .*, with a floor of 900", (h) => set(changeAt(h, 20_210), { to: 800 })],
  ["G9", "from 1000 to 1500", (h) => set(changeAt(h, 20_210), { to: 1500 })],
  ["G9", "had got from 1000 to 1500", (h) => write(h, 21_000, "MUG", 1100, 1500, { kind: "price" })],
  [
    "G9",
    "had got from 1000 to 1500",
    (h) => {
      revertTo(h, 20_900, 1500);
      write(h, 21_000, "MUG", 1100, 1500, { kind: "price" });
    },
  ],
  ["G9", "with no exchange rate", (h) => set(h.accounts[0], { rate: null })],
  ["G9", "does not say why", (h) => set(h.end.ledger.at(-1), { dirty: true, stage: "held" })],

  ["G10", "was not set aside", (h) => h.end.setAside.pop()],
  [
    "G10",
    "The sound stock/0@8 was set aside",
    (h) => h.end.setAside.push({ ...h.end.setAside[0], offset: 8 }),
  ],
  ["G10", "was given up at .*, as unknown", (h) => set(version(h, 3700), { dirty: false })],
  ["G10", "the alert's gauge is 0", (h) => set(h.end.ledger[0], { dirty: true, status: "rejected" })],

  ["G11", "under the stop", (h) => h.calls.push(call(31_001, { status: 500 }))],
  [
    "G11",
    "under the zeros-only",
    (h) => {
      set(h.journal.controls[0], { action: "zeros-only" });
      write(h, 32_000, "CUP", 50, 60);
    },
  ],
  ["G11", "other-ozon was written to at .*, under the stop", (h) => h.calls.push(partCall(31_001))],
  ["G11", "was taken under the stop", (h) => set(h.journal.asks[0], { begunMs: 30_500, doneMs: 30_600 })],
  ["G11", "is in dry-run", (h) => write(h, 9000, "KITE", 0, 10, { account: "other-ozon" })],

  ["G12", "holds a secret", (h) => h.texts.push({ source: "topic", text: "made with an-api-key" })],
  [
    "G12",
    "holds a secret",
    (h) => h.texts.push({ source: "table", text: Buffer.from("an-api-key").toString("hex") }),
  ],
  ["G12", "holds a buyer's data", (h) => h.texts.push({ source: "table", text: "SYNTHETIC-BUYER 7" })],
  ["G12", "that no search would find", (h) => h.journal.addresses.push("1 High Street")],

  ["G13", "ship 9 .* is gone", (h) => h.end.requests.pop()],
  [
    "G13",
    "ship 9 .* is gone",
    (h) => {
      restoreFrom(h, 56_000);
      h.end.requests.pop();
    },
  ],
  ["G13", "has not ended", (h) => set(h.end.requests[3], { state: "pending" })],
  ["G13", "is stored 2 times", (h) => h.end.requests.push({ ...h.end.requests[2], id: 5 })],
  ["G13", "is not in the inbox", (h) => h.refusalsInInbox.pop()],
  ["G13", "ship 9 .* the marketplace denies", (h) => set(h.end.requests[3], { state: "done" })],
  [
    "G13",
    "ship 9 .* the marketplace denies",
    (h) => set(h.journal.asks[3], { requestId: undefined, code: "already-shipped" }),
  ],
  ["G13", "part P2 .* the marketplace denies", (h) => set(h.end.requests[1], { endedMs: 45_150 })],
  ["G13", "cancel 8 .* the marketplace denies", (h) => set(sale(h, "8"), { state: "new" })],
  [
    "G13",
    "left 9 on other-ozon behind",
    (h) => {
      set(h.end.requests[3], { state: "done" });
      h.end.requests.push({
        ...h.end.requests[3],
        id: 5,
        orderId: "",
        action: "hand-over",
        requestedMs: 59_500,
      });
    },
  ],
  ["G13", "3 shipments, of 3 units, where 2 were asked for", shipAgain],
  [
    "G13",
    "3 shipments, of 3 units, where 2 were asked for",
    (h) => {
      restoreFrom(h, 39_000);
      shipAgain(h);
    },
  ],
  ["G13", "2 shipments, of 3 units, where 2 were asked for", (h) => set(h.acts[2], { shippedUnits: 2 })],
  ["G13", "where 0 were asked for", (h) => h.acts.push(act(50_100, "8", "pack", { shippedUnits: 2 }))],
  [
    "G13",
    "Order 9 .* though a request for one was refused",
    (h) => h.acts.push(act(55_100, "9", "pack", { shippedUnits: 1 })),
  ],
  [
    "G13",
    "Order 7 .* though a request for one was refused",
    (h) => set(h.end.requests[0], { state: "refused", code: "restored" }),
  ],
  ["G13", "Order 8 .* refused or never asked for", (h) => set(h.end.requests[2], { state: "refused" })],
  ["G13", "repeated at 00:00:43.200 without a reading", (h) => h.acts.splice(1, 1)],
  ["G13", "repeated at 00:00:45.200 without a reading", (h) => set(h.acts[3], { orderId: "9" })],
];

test.each(DOCTORINGS)("%s reports: %s", (guarantee, complaint, doctor) => {
  const history = soundHistory();
  doctor(history);
  expect(judge(history).findings[guarantee].violations).toContainEqual(expect.stringMatching(complaint));
});

test("every guarantee is doctored", () => {
  expect(new Set(DOCTORINGS.map(([guarantee]) => guarantee))).toEqual(new Set(GUARANTEES));
});
