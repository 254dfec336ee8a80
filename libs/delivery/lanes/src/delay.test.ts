import fc from "fast-check";

import { restAfter } from "./delay";

const surveys = fc.record({
  rows: fc.nat(1_000_000),
  stopped: fc.boolean(),
  anyReady: fc.boolean(),
  anyUnchecked: fc.boolean(),
  nextMs: fc.option(fc.integer({ min: 1, max: 100_000 })),
});

test("a lane never sleeps past its next row, and is deaf to routine news for long only while a ready row waits", async () => {
  await fc.assert(
    fc.property(
      surveys,
      fc.boolean(),
      fc.double({ min: 0, max: 1, noNaN: true }),
      (survey, isWoken, jitter) => {
        const { restMs, quietMs } = restAfter(survey, isWoken, jitter);
        expect(restMs).toBeGreaterThan(0);
        expect(restMs).toBeLessThanOrEqual(
          Math.min(survey.nextMs ?? Infinity, survey.anyReady ? 4000 : 30_000),
        );
        expect(quietMs).toBeLessThanOrEqual(Math.min(restMs, survey.anyReady ? Infinity : survey.rows));
        if (survey.anyReady && survey.anyUnchecked) expect(restMs).toBeLessThanOrEqual(500);
      },
    ),
    { seed: 20261226 },
  );
});
