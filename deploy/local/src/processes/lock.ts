import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

import { isAlive, ownIdentity } from "./identity";

export type Unlock = () => void;

// Everyone writes a claim file and then checks for others, so of two rivals at least one sees the other.
// A dead owner's claim does not count, so no lock is ever stale.
function attempt(folder: string): Unlock | undefined {
  const { pid, started } = ownIdentity();
  const claim = `${pid}_${started}`;
  mkdirSync(folder, { recursive: true });
  try {
    writeFileSync(join(folder, claim), "", { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return undefined;
    throw error;
  }
  const unlock = (): void => rmSync(join(folder, claim), { force: true });
  for (const other of readdirSync(folder).filter((name) => name !== claim)) {
    const [otherPid, otherStarted = ""] = other.split("_");
    if (isAlive({ pid: Number(otherPid), started: otherStarted })) {
      unlock();
      return undefined;
    }
    rmSync(join(folder, other), { force: true });
  }
  return unlock;
}

/** Takes the lock that `folder` stands for, or gives undefined if it stays taken for `timeoutMs`. */
export async function lock(
  folder: string,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Unlock | undefined> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const unlock = attempt(folder);
    if (unlock || Date.now() >= deadline) return unlock;
    // Random, because two rivals can both step back.
    await delay(20 + Math.random() * 100, undefined, { signal });
  }
}
