import { NotTried, type Probe } from "../account";

/** Ends a probe as not tried if an earlier one did not find what it needs. */
export function needed<T>(value: T | null | undefined, why: string): T {
  if (value === undefined || value === null) throw new NotTried(why);
  return value;
}

/** A probe of which the reply's schema says all. */
export function readProbe(
  call: string,
  purpose: string,
  needs: string | undefined,
  read: (now: Date) => Promise<unknown>,
): Probe {
  return { call, purpose, needs, run: (now) => read(now).then(() => undefined) };
}

/** A probe that finds differences of its own. Each is reported once. */
export function checkProbe(
  call: string,
  purpose: string,
  needs: string | undefined,
  check: (now: Date) => Promise<readonly string[]>,
): Probe {
  return { call, purpose, needs, run: async (now) => [...new Set(await check(now))] };
}
