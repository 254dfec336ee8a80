/** How many fetches may follow each other at once after a quiet time. */
const BURST = 10;

/**
 * A small batch costs almost as much as a large one. So under steady load a consumer fetches once in `lingerMs`,
 * while a few records after a quiet time go at once. Gives how long after a fetch the next one is to wait.
 */
export function pacer(lingerMs: number): (nowMs: number) => number {
  let nextAtMs = -Infinity;
  return (nowMs) => {
    nextAtMs = Math.min(nowMs, Math.max(nextAtMs, nowMs - BURST * lingerMs)) + lingerMs;
    return Math.max(0, nextAtMs - nowMs);
  };
}
