// Where the time goes: a CPU profile of each Node process, and Postgres's costliest statements.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { waitUntil } from "./wait.ts";

const [TOP_STATEMENTS, TOP_FUNCTIONS] = [40, 30];
/** Starting a profile takes CPU, which is no part of what is measured. */
const START_MS = 2000;

const countsStatements = async ({ database }) =>
  (await database.rows("SELECT FROM pg_settings WHERE name = 'pg_stat_statements.max'")).length > 0;

async function loadStatementCounts(stack) {
  const { database } = stack;
  const available = await database.rows(
    "SELECT FROM pg_available_extensions WHERE name = 'pg_stat_statements'",
  );
  if (available.length === 0) return;
  await database.rows("CREATE EXTENSION pg_stat_statements");
  await database.rows("ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements");
  // The supervisor starts it again.
  process.kill(stack.processes.find(({ name }) => name === "postgres").pid, "SIGINT");
  await waitUntil("Postgres is back", () => countsStatements(stack).catch(() => false));
  await database.rows("ALTER SYSTEM SET pg_stat_statements.track_planning = on");
  await database.rows("SELECT pg_reload_conf()");
}

/** For `withStack`. */
export const PROFILING = {
  nodeArgs: ["--require", fileURLToPath(import.meta.resolve("./profiler.cjs"))],
  beforeMigrating: loadStatementCounts,
};

async function costliestStatements({ database }) {
  const rows = await database.rows(
    `SELECT round(total_exec_time) AS "runMs", round(total_plan_time) AS "planMs", calls, rows, regexp_replace(query, '\\s+', ' ', 'g') AS query
     FROM pg_stat_statements ORDER BY total_exec_time + total_plan_time DESC LIMIT ${TOP_STATEMENTS}`,
  );
  const describe = ({ runMs, planMs, calls, rows, query }) =>
    `${runMs} ms running, ${planMs} ms planning, ${calls} calls, ${rows} rows\n  ${query}\n`;
  return `Times include waits, for a core too.\n\n${rows.map(describe).join("\n")}`;
}

/** By their own time. */
function costliestFunctions({ nodes, samples, timeDeltas }) {
  const names = new Map(
    nodes.map(({ id, callFrame: { functionName, url, lineNumber } }) => [
      id,
      `${functionName || "(anonymous)"} ${url && `${url.split("/").slice(-4).join("/")}:${lineNumber + 1}`}`,
    ]),
  );
  const totalsMs = new Map();
  for (const [index, id] of samples.entries())
    totalsMs.set(names.get(id), (totalsMs.get(names.get(id)) ?? 0) + timeDeltas[index] / 1000);
  const top = [...totalsMs].sort(([, a], [, b]) => b - a).slice(0, TOP_FUNCTIONS);
  return top.map(([name, ms]) => `${ms.toFixed().padStart(7)} ms  ${name}\n`).join("");
}

/** Writes to `folder` what the stack did during `work`. The stack must have been made with `PROFILING`. */
export async function profiled(stack, folder, work) {
  const processes = stack.processes.filter(({ name }) => name === "sandbox" || stack.services.has(name));
  const toggle = () => processes.forEach(({ pid }) => process.kill(pid, "SIGUSR2"));
  const hasStatements = await countsStatements(stack);
  mkdirSync(folder, { recursive: true });
  toggle();
  await delay(START_MS);
  if (hasStatements) await stack.database.rows("SELECT pg_stat_statements_reset()");
  const result = await work();
  const statements = hasStatements
    ? await costliestStatements(stack)
    : "This Postgres has no pg_stat_statements.\n";
  writeFileSync(join(folder, "statements.txt"), statements);
  toggle();
  for (const { name, pid } of processes) {
    const file = join(stack.home, `${pid}.cpuprofile`);
    await waitUntil(`${name} has written its profile`, () => existsSync(file), { everyMs: 20 });
    const text = readFileSync(file, "utf8");
    rmSync(file);
    writeFileSync(join(folder, `${name}.cpuprofile`), text);
    writeFileSync(join(folder, `${name}.txt`), costliestFunctions(JSON.parse(text)));
  }
  return result;
}
