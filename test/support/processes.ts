import { readFileSync } from "node:fs";

import { logPath, stackStatus, waitFor } from "../stack";

const processOf = (name) => stackStatus().processes.find((process) => process.name === name);

/** Signals one of the test stack's processes and waits until its successor is ready. */
export async function restart(name, signal = "SIGKILL") {
  const { pid } = processOf(name);
  process.kill(pid, signal);
  await waitFor(async () => {
    expect(processOf(name).pid).not.toBe(pid);
    expect((await fetch(processOf(name).healthUrl)).status).toBe(200);
  }, 90_000);
}

export async function whileFrozen(names, work) {
  const pids = [names].flat().map((name) => processOf(name).pid);
  for (const pid of pids) process.kill(pid, "SIGSTOP");
  try {
    return await work();
  } finally {
    for (const pid of pids) process.kill(pid, "SIGCONT");
  }
}

export const logText = (name) => readFileSync(logPath(name), "utf8");

export const logLines = (name, tenant) =>
  logText(name)
    .split("\n")
    .filter((line) => line.includes(`"tenant":"${tenant}"`))
    .map((line) => JSON.parse(line));

/** The sum over all labels. */
export async function metric(name, metricName) {
  const text = await (await fetch(new URL("/metrics", processOf(name).healthUrl))).text();
  const samples = [...text.matchAll(new RegExp(`^${metricName}(?:\\{.*\\})? (\\S+)$`, "gm"))];
  expect(samples).not.toEqual([]);
  return samples.reduce((sum, [, value]) => sum + Number(value), 0);
}
