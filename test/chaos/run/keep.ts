import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Evidence } from "../checker/evidence.ts";
import { checkout } from "../rig/stack.ts";

/** Saves them under `.shelfsync`, in a folder whose path begins with `prefix`, and gives that folder. */
export function keep(
  prefix: string,
  logs: readonly { name: string; text: string }[],
  evidence?: Evidence,
): string {
  const time = new Date().toISOString().replace(/\W/g, "").slice(0, 15);
  const folder = join(checkout, ".shelfsync", `${prefix}-${time}`);
  mkdirSync(folder, { recursive: true });
  for (const { name, text } of logs) writeFileSync(join(folder, name), text);
  if (evidence) writeFileSync(join(folder, "evidence.json"), JSON.stringify(evidence));
  return folder;
}
