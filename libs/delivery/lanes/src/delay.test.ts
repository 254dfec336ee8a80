import fc from "fast-check";

import { idleDelay } from "./delay";

const statuses = fc.record({
  rows: fc.nat(1_000_000),
  stopped: fc.boolean(),
  anyReady: fc.boolean(),
  anyUnchecked: fc.boolean(),
  nextMs: fc.option(fc.integer({ min: 1, max: 100_000 })),
});

test("a lane never sleeps past its next row, and ignores routine records for long only while a ready row waits", async () => {
  await fc.assert(
    fc.property(
      statuses,
      fc.boolean(),
      fc.double({ min: 0, max: 1, noNaN: true }),
      (status, isWoken, jitter) => {
        const { delayMs, urgentOnlyMs } = idleDelay(status, isWoken, jitter);
        expect(delayMs).toBeGreaterThan(0);
        expect(delayMs).toBeLessThanOrEqual(
          Math.min(status.nextMs ?? Infinity, status.anyReady ? 4000 : 30_000),
        );
        expect(urgentOnlyMs).toBeLessThanOrEqual(Math.min(delayMs, status.anyReady ? Infinity : status.rows));
        if (status.anyReady && status.anyUnchecked) expect(delayMs).toBeLessThanOrEqual(500);
      },
    ),
    { seed: 20261226 },
  );
});
