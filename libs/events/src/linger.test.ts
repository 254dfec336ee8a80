import { pacer } from "./linger";

test("a consumer lingers under steady load, and not before or after it", () => {
  const waitMs = pacer(200);
  let nowMs = 0;
  const fetches = (count, gapMs) =>
    Array.from({ length: count }, () => {
      const ms = waitMs(nowMs);
      nowMs += Math.max(ms, gapMs);
      return ms;
    });
  expect(fetches(30, 250)).toEqual(Array(30).fill(0));
  const busy = fetches(30, 10);
  expect([busy.slice(0, 10), busy.slice(-10)]).toEqual([Array(10).fill(0), Array(10).fill(200)]);
  nowMs += 3000;
  expect(fetches(10, 10)).toEqual(Array(10).fill(0));
});
