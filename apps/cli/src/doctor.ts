import type { Command } from "commander";

import { api, type Reply } from "./api";
import { describeJob, follow, forAccount, type AccountOptions } from "./onboarding";
import { printJson, printLines, printTable } from "./output";

type Report = NonNullable<Reply<"GET /tenants/:tenant/accounts/:account/doctor">["report"]>;
type Finding = Report["calls"][number];

export function addDoctorCommand(program: Command): void {
  forAccount(program.command("doctor"))
    .description(
      "try every read that Shelfsync relies on, and change nothing; the exit code is 1 if one goes wrong",
    )
    .action(doctor);
}

async function doctor({ tenant, account, json }: AccountOptions): Promise<void> {
  const params = { tenant, account };
  await api("POST /tenants/:tenant/accounts/:account/doctor", { params });
  const { error, report } = await follow(
    () => api("GET /tenants/:tenant/accounts/:account/doctor", { params }),
    (status) => (status.state === "running" ? describeJob({ ...status, step: "calls tried" }) : undefined),
  );
  if (error !== null || !report) throw new Error(error ?? "The account was disconnected meanwhile.");
  if (report.calls.some(({ verdict }) => verdict !== "works" && verdict !== "not-tried"))
    process.exitCode = 1;
  if (json) printJson(report);
  else printReport(report);
}

function printReport({ marketplace, sandbox, testEnvironment, checkedAt, daysLeft, calls }: Report): void {
  const place = `${marketplace}${testEnvironment ? ", test environment" : ""}${sandbox ? ", simulated" : ""}`;
  printLines([`${place}, at ${checkedAt}. ${describeExpiry(daysLeft)}`, ""]);
  printTable(
    calls,
    { VERDICT: (row) => row.verdict.replace("-", " "), READS: (row) => row.purpose, CALL: (row) => row.call },
    "",
  );
  for (const finding of calls.filter(({ verdict }) => verdict !== "works"))
    printLines(["", `${finding.purpose} (${finding.call})`, ...explain(finding).map((line) => `  ${line}`)]);
}

function describeExpiry(daysLeft: number | null): string {
  if (daysLeft === null) return "The key has no known end.";
  return daysLeft < 0 ? "The key has expired." : `Days left on the key: ${daysLeft}.`;
}

function explain({ verdict, status, code, needs, details }: Finding): string[] {
  const answer = [
    status !== null && `HTTP ${status}`,
    code !== null && code !== String(status) && `code ${code}`,
  ];
  return [
    verdict === "refused" || verdict === "failed" ? answer.filter(Boolean).join(", ") : "",
    verdict === "refused" && needs ? `It needs: ${needs}` : "",
    ...details,
  ].filter(Boolean);
}
