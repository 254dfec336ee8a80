// What processes have used, from Linux's /proc.
import { readdirSync, readFileSync } from "node:fs";

import { rounded, sum } from "./stats.ts";

const MS_PER_TICK = 10;

function statOf(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").map(Number);
    // Its own time, and that of the children that it has reaped.
    return [{ pid: Number(pid), parent: fields[1], cpuMs: sum(fields.slice(11, 15)) * MS_PER_TICK }];
  } catch {
    // It has just ended, and now counts under its parent.
    return [];
  }
}

/** By name, children included: Postgres has one per connection. */
function cpuMsOf(processes) {
  const all = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap(statOf);
  const ofFamily = (head) => all.filter(({ pid, parent }) => pid === head || parent === head);
  return Object.fromEntries(
    processes.map(({ name, pid }) => [name, sum(ofFamily(pid).map(({ cpuMs }) => cpuMs))]),
  );
}

/** The most that has been resident since the process started. */
function peakMegabytesOf(pid) {
  const [, kibibytes] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  return Math.round((kibibytes * 1024) / 1e6);
}

/** Runs `work`, and gives its result with the CPU time that each process used meanwhile. */
export async function withCpu(processes, work) {
  const [before, startedMs] = [cpuMsOf(processes), performance.now()];
  const result = await work();
  const cpuMs = Object.fromEntries(
    Object.entries(cpuMsOf(processes)).map(([name, ms]) => [name, ms - before[name]]),
  );
  return {
    result,
    cpuMs,
    busyCores: rounded(sum(Object.values(cpuMs)) / (performance.now() - startedMs), 2),
  };
}

export const servicePeaks = (stack) =>
  Object.fromEntries(stack.services.values().map(({ name, pid }) => [name, peakMegabytesOf(pid)]));

/** Microseconds per change, by process. */
export const cpuPerChange = (cpuMs, changes) =>
  Object.fromEntries(Object.entries(cpuMs).map(([name, ms]) => [name, rounded((1000 * ms) / changes)]));
