// npm run bench -- NAME [--json] [its own flags]
import { parseArgs } from "node:util";

const BENCHMARKS = {
  fleet: "./fleet/index.ts",
  throughput: "./throughput.ts",
  latency: "./latency.ts",
  quota: "./quota/index.ts",
  sellout: "./sellout.ts",
  cues: "./cues.ts",
  isolation: "./isolation.ts",
  exchange: "./exchange.ts",
  scale: "./scale.ts",
  oversell: "./oversell/index.ts",
  plan: "./plan/index.ts",
  reports: "./reports/index.ts",
};

const [name, ...args] = process.argv.slice(2);
// npm moves to the checkout, and paths are the caller's.
process.chdir(process.env.INIT_CWD ?? ".");
try {
  if (!Object.hasOwn(BENCHMARKS, name))
    throw new Error(`Name a benchmark: ${Object.keys(BENCHMARKS).join(", ")}.`);
  const { options, run } = await import(BENCHMARKS[name]);
  const { values } = parseArgs({ args, options: { ...options, json: { type: "boolean" } } });
  const { figures, met } = await run(values, values.json ? console.error : console.log);
  console.log(JSON.stringify({ name, figures, met }));
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
