import type { Reply } from "@shelfsync/client";

import { api } from "../api";
import { describeJob, follow } from "../jobs";
import type { AccountOptions } from "../options";
import { print, printLines, printList } from "../output";

type Report = NonNullable<Reply<"GET /tenants/:tenant/accounts/:account/doctor">["report"]>;
type Finding = Report["calls"][number];

export async function examineAccount({ json, ...params }: AccountOptions): Promise<void> {
  await api("POST /tenants/:tenant/accounts/:account/doctor", { params });
  const { error, report } = await follow(
    () => api("GET /tenants/:tenant/accounts/:account/doctor", { params }),
    (status) => status.state === "running" && describeJob({ ...status, step: "calls tried" }),
  );
  if (error !== null || !report) throw new Error(error ?? "The account was disconnected meanwhile.");
  if (report.calls.some(({ verdict }) => verdict !== "works" && verdict !== "not-tried"))
    process.exitCode = 1;
  print(json, report, printReport);
}

function printReport({ marketplace, sandbox, testEnvironment, checkedAt, daysLeft, calls }: Report): void {
  const where = `${marketplace}${testEnvironment ? ", test environment" : ""}${sandbox ? ", simulated" : ""}`;
  printLines([`${where}, at ${checkedAt}. ${describeExpiry(daysLeft)}`, ""]);
  printList(calls, [
    { verdict: (row) => row.verdict.replace("-", " "), reads: (row) => row.purpose },
    "call",
  ]);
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
