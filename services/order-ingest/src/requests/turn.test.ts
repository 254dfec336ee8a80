import { VendorError } from "@shelfsync/ports";
import fc from "fast-check";

import { takeTurn } from "./turn";

const [LATE_APPLY_MS, FLIGHT_MS] = [60_000, 10_000];

/** A marketplace that ships again whenever it is asked to. `writes` and `reads` say what becomes of each call in turn. */
async function run({ writes = [], reads = [] }) {
  let [nowMs, progress, sent] = [0, {}, 0];
  const landings = [];
  const fail = (kind) => Promise.reject(new VendorError(kind, kind, kind));

  function send() {
    const { fate = "applied", delayMs = 0 } = writes[sent++] ?? {};
    if (["applied", "lost-reply", "crash"].includes(fate)) landings.push(nowMs + delayMs);
    if (fate === "applied" || fate === "ignored") return Promise.resolve();
    return fail({ refused: "refused", throttled: "throttled" }[fate] ?? "unknown");
  }

  async function ship() {
    const { fate = "read", slowMs = 0 } = reads.shift() ?? {};
    const isShipped = landings.some((atMs) => atMs <= nowMs);
    nowMs += slowMs;
    if (fate !== "read") return fail(fate);
    return isShipped ? { status: "done" } : { status: "write", name: "ship", send: (through) => through() };
  }

  for (;;) {
    const sentBefore = sent;
    const result = await takeTurn(
      { action: "ship", terms: {}, reference: "1", progress },
      {
        ...{ speed: 1, flightMs: FLIGHT_MS, nowMs: () => nowMs },
        fulfilment: { lateApplyMs: LATE_APPLY_MS, actions: { ship } },
        sendAfterStoring: (stored) => () => ((progress = stored()), send()),
      },
    );
    if ("end" in result) return { ...result.end, shipments: landings.length, sent, nowMs };
    if (sent > sentBefore && writes[sentBefore]?.fate === "crash") continue;
    progress = result.progress;
    nowMs += result.dueInMs;
  }
}

test("G13: whatever is lost or late, an order ships at most once, and the request's end says whether it did", async () => {
  const write = fc.record({
    fate: fc.constantFrom("applied", "lost-reply", "crash", "lost", "ignored", "refused", "throttled"),
    delayMs: fc.constantFrom(0, 500, LATE_APPLY_MS),
  });
  const read = fc.record({
    fate: fc.constantFrom("read", "read", "unknown", "throttled", "account"),
    slowMs: fc.constantFrom(0, 2 * LATE_APPLY_MS),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(write), fc.array(read), async (writes, reads) => {
      const { state, shipments } = await run({ writes, reads: [...reads] });
      expect(shipments).toBe(state === "done" ? 1 : 0);
    }),
    { seed: 20261231, numRuns: 500 },
  );
});

test("a refused write is not repeated, and the marketplace's code is the request's", async () => {
  expect(await run({ writes: [{ fate: "refused" }] })).toMatchObject({
    state: "refused",
    code: "refused",
    sent: 1,
  });
});

test("a request is not called refused while a write with no answer may still land", async () => {
  const writes = [{ fate: "lost-reply", delayMs: LATE_APPLY_MS }];
  expect(await run({ writes, reads: [{}, { fate: "refused" }] })).toMatchObject({ state: "done", sent: 1 });
  const slow = [{ fate: "applied", delayMs: LATE_APPLY_MS }];
  for (const reads of [
    [{}, { fate: "refused" }],
    [{ fate: "unknown", slowMs: 3 * 86_400_000 }, {}, { fate: "unknown" }],
  ])
    expect(await run({ writes: slow, reads })).toMatchObject({ state: "done", sent: 1 });
});

test("writes that are taken and never shown, or a day of faults, end as a refusal", async () => {
  const always = (fate) => Array.from({ length: 5000 }, () => ({ fate }));
  expect(await run({ writes: always("ignored") })).toMatchObject({ code: "not-applied", sent: 3 });
  for (const faults of [
    { writes: always("lost") },
    { writes: always("throttled") },
    { reads: always("unknown") },
  ]) {
    const { code, nowMs } = await run(faults);
    expect([code, Math.round(nowMs / 3_600_000)]).toEqual(["timed-out", 24]);
  }
});
