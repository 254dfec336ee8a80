import { commandEnvironment } from "../environment";
import { print, printLines, tableOf } from "../output";
import { checksOf } from "./checks";
import type { Finding } from "./finding";
import { runChecks, withoutPasswords } from "./run-checks";

/** Longer than the clients' own waits for a connection, whose errors say more. */
const DEADLINE_MS = 20_000;

export async function examineDeployment(json: boolean | undefined): Promise<void> {
  const env = await commandEnvironment();
  const findings = withoutPasswords(await runChecks(checksOf(env), DEADLINE_MS), env);
  const passed = findings.every(({ verdict }) => verdict !== "failed");
  print(json, { passed, findings }, printReport);
  // A check that ran out of time may still hold a connection open.
  process.stdout.write("", () => process.exit(passed ? 0 : 1));
}

function printReport({ passed, findings }: { passed: boolean; findings: readonly Finding[] }): void {
  const rows = findings.flatMap(({ verdict, check, found, remedy }) => [
    { verdict: verdict.replace("-", " "), check, found },
    ...(remedy === null ? [] : [{ verdict: "", check: "", found: `Remedy: ${remedy}` }]),
  ]);
  const count = (wanted: Finding["verdict"]): number =>
    findings.filter(({ verdict }) => verdict === wanted).length;
  printLines([
    ...tableOf(rows, ["verdict", "check", "found"]),
    "",
    `The deployment ${passed ? "passes" : "fails"}. Failures: ${count("failed")}. Warnings: ${count("warning")}.`,
  ]);
}
