import fc from "fast-check";

import { applyVerdict } from "./outcome";

const SEEDED = { seed: 20261225, numRuns: 500 };
const NOW = 1_000_000;
const TIMING = { itemIntervalMs: 31_000, lateApplyMs: 120_000, overdueAfterMs: 600_000, speed: 1 };
const ROW = {
  ...{ stage: "send", dirtySince: NOW - 900, dueAt: NOW - 900, writableAt: null, failures: 0 },
  ...{ confirmedVersion: 6, confirmedValue: 10, confirmedAt: 0, shownAtMost: 10, resendAfter: null },
  ...{ changedVersion: 7, sentVersion: 7, sentValue: 4, sentAt: NOW - 100, overdueAt: null },
};
const settle = (status, row = {}, { retryInMs = 0, speed = 1 } = {}) =>
  applyVerdict(
    { ...ROW, ...row },
    { status, code: "", message: "", retryInMs },
    { ...TIMING, speed },
    NOW,
    0,
  );

test("confirming the newest value cleans the row and forgets its failures", () => {
  expect(settle("confirmed", { failures: 3 })).toMatchObject({
    ...{ dirtySince: null, failures: 0, writableAt: NOW + 31_000 },
    ...{ confirmedVersion: 7, confirmedValue: 4, confirmedAt: NOW, shownAtMost: 4 },
  });
});

test("G2: confirming version 7 leaves version 8 dirty and due", () => {
  expect(settle("confirmed", { changedVersion: 8 })).toMatchObject({
    dirtySince: expect.any(Number),
    dueAt: NOW,
    confirmedVersion: 7,
  });
});

test("a row that left live mode during its write is not made dirty again", () => {
  expect(settle("confirmed", { changedVersion: 8, dirtySince: null }).dirtySince).toBeNull();
});

test.each(["unknown", "rejected", "deferred", "quarantined"])(
  "G3: %s confirms and cleans nothing",
  (status) => {
    expect(settle(status)).toMatchObject({ dirtySince: NOW - 900, confirmedVersion: 6, confirmedValue: 10 });
  },
);

test.each([
  ["unknown", [1, 2, 4, 60]],
  ["rejected", [30, 60, 120, 3600]],
])("G10: %s backs off for %j seconds, unless a newer value waits", (status, seconds) => {
  const waits = [0, 1, 2, 5000].map((failures) => (settle(status, { failures }).dueAt - NOW) / 1000);
  expect(waits).toEqual(seconds);
  expect(settle(status, { failures: 9, changedVersion: 8 })).toMatchObject({
    dueAt: NOW,
    writableAt: NOW + 31_000,
    failures: 10,
  });
});

test("a deferral is no failure, and its wait is in the vendor's time", () => {
  expect(settle("deferred", {}, { retryInMs: 5000, speed: 10 })).toMatchObject({
    failures: 0,
    writableAt: NOW + 500,
  });
});

test.each(["deferred", "pending", "unknown"])(
  "%s is overdue after the usual time, however often it repeats",
  (status) => {
    expect(settle(status).overdueAt).toBe(NOW + 600_000);
    expect(settle(status, { overdueAt: NOW - 1, changedVersion: 8 }).overdueAt).toBe(NOW - 1);
    expect(settle("confirmed", { overdueAt: NOW - 1 }).overdueAt).toBeNull();
  },
);

test("a refusal that normally lasts longer is overdue later", () => {
  const verdict = { status: "deferred", retryInMs: 0, overdueAfterMs: 1_800_000 };
  for (const overdueAt of [null, NOW + 1000])
    expect(applyVerdict({ ...ROW, overdueAt }, verdict, TIMING, NOW, 0).overdueAt).toBe(
      ROW.dirtySince + 1_800_000,
    );
});

test("a quarantine holds the price that was sent, but not a newer one", () => {
  expect(settle("quarantined").stage).toBe("held");
  expect(settle("quarantined", { changedVersion: 8, stage: "check" }).stage).toBe("check");
});

test("G2: whatever the verdicts, a row is clean only when no lost write can land on top of it", async () => {
  const write = fc.record({
    status: fc.constantFrom("confirmed", "confirmed", "unknown", "rejected", "deferred"),
    value: fc.nat(20),
    pauseMs: fc.constantFrom(0, 1000, 60_000, 119_999, 120_000),
  });
  await fc.assert(
    fc.property(fc.array(write, { minLength: 1, maxLength: 10 }), (writes) => {
      let [row, nowMs] = [ROW, NOW];
      const lost = [];
      for (const { status, value, pauseMs } of writes) {
        const [sentAt, version] = [nowMs + pauseMs, row.sentVersion + 1];
        nowMs = sentAt + 100;
        row = {
          ...row,
          changedVersion: version,
          sentVersion: version,
          sentValue: value,
          sentAt,
          dirtySince: sentAt,
        };
        row = { ...row, ...applyVerdict(row, { status, retryInMs: 0 }, TIMING, nowMs, 0) };
        if (status === "unknown") lost.push({ value, landsByMs: nowMs + TIMING.lateApplyMs });

        const mayLand = lost.filter(({ landsByMs }) => landsByMs > sentAt);
        expect(row.dirtySince === null).toBe(status === "confirmed" && mayLand.length === 0);
        for (const each of mayLand) {
          expect(row.shownAtMost).toBeGreaterThanOrEqual(each.value);
          if (status === "confirmed") expect(row.dueAt).toBeGreaterThanOrEqual(each.landsByMs);
        }
      }
    }),
    SEEDED,
  );
});
