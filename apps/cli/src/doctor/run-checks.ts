import { unescape } from "node:querystring";

import { InputError, sleep } from "@shelfsync/runtime";

import { failed, type Finding } from "./finding";

export interface Check {
  /** What a finding is called if `run` fails or takes too long. */
  readonly name: string;
  readonly remedy: string;
  run(): Promise<Finding[]>;
  /** Those that would fail for the same reason, and so run only after it. */
  readonly next?: readonly Check[];
}

/** All at once, each with a deadline of its own. */
export async function runChecks(checks: readonly Check[], deadlineMs: number): Promise<Finding[]> {
  return (await Promise.all(checks.map((check) => runCheck(check, deadlineMs)))).flat();
}

async function runCheck(check: Check, deadlineMs: number): Promise<Finding[]> {
  const { name, remedy, next = [] } = check;
  const finished = new AbortController();
  const tooLate = async (): Promise<never> => {
    await sleep(deadlineMs, finished.signal);
    throw new Error(`No answer in ${deadlineMs / 1000} seconds.`);
  };
  try {
    return [...(await Promise.race([check.run(), tooLate()])), ...(await runChecks(next, deadlineMs))];
  } catch (error) {
    const cure =
      error instanceof InputError ? "Correct that setting. See docs/reference/settings.md." : remedy;
    const skipped = { verdict: "not-checked", found: `It needs ${name}.`, remedy: null } as const;
    return [
      { check: name, ...failed(describe(error), cure) },
      ...next.map((each) => ({ check: each.name, ...skipped })),
    ];
  } finally {
    finished.abort();
  }
}

/** Node's `fetch` keeps the reason in `cause`, and a refused connection may have only a code. */
function describe(error: unknown): string {
  const { message, code, cause } = error as NodeJS.ErrnoException;
  return message === "fetch failed" && cause ? describe(cause) : message || String(code ?? error);
}

/** A server may quote a login in its error (G12). */
export function withoutPasswords(findings: readonly Finding[], env: NodeJS.ProcessEnv): Finding[] {
  const passwords = Object.entries(env)
    .filter(([name]) => name.startsWith("SHELFSYNC_") || name === "PGPASSWORD")
    .flatMap(([name, value = ""]) => (name.endsWith("PASSWORD") ? [value] : passwordsIn(value)))
    .filter(Boolean)
    .toSorted((a, b) => b.length - a.length);
  const blank = (text: string): string =>
    passwords.reduce((rest, password) => rest.replaceAll(password, "***"), text);
  return findings.map((finding) =>
    finding.verdict === "failed" ? { ...finding, found: blank(finding.found) } : finding,
  );
}

function passwordsIn(address: string): string[] {
  const url = URL.parse(address);
  return url ? [url.password, unescape(url.password), ...url.searchParams.getAll("password")] : [];
}
