import { setTimeout as delay } from "node:timers/promises";

export async function waitUntil(what, check, { everyMs = 200, timeoutMs = 600_000 } = {}) {
  const deadlineMs = Date.now() + timeoutMs;
  while (!(await check())) {
    if (Date.now() > deadlineMs) throw new Error(`Gave up waiting until ${what}.`);
    await delay(everyMs);
  }
}
