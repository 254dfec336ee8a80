// Every error leaves as application/problem+json (RFC 9457).

import { STATUS_CODES } from "node:http";

import { VendorError } from "@shelfsync/ports";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

export const problemSchema = z.object({
  status: z.int(),
  title: z.string(),
  code: z.string(),
  detail: z.string(),
  errors: z.array(z.object({ at: z.string(), detail: z.string() })).optional(),
});

type Details = z.infer<typeof problemSchema>;

const ERRORS_SHOWN = 100;

export class Problem extends Error {
  override readonly name = "Problem";

  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly errors?: Details["errors"],
  ) {
    super(detail);
  }
}

export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Problem(404, "not-found", `There is no ${what}.`);
  return value;
}

export function describeIssues({ issues }: z.ZodError): NonNullable<Details["errors"]> {
  return issues.slice(0, ERRORS_SHOWN).map(({ path, message }) => ({ at: path.join("."), detail: message }));
}

export function inOneLine(errors: NonNullable<Details["errors"]>): string {
  return errors
    .slice(0, 5)
    .map(({ at, detail }) => (at ? `${at}: ${detail}` : detail))
    .join("; ");
}

/** Postgres gives the key as `Key (tenant_id, sku)=(acme, MUG) already exists.` A tenant's id has no comma. */
function whatExists(table = "rows", key = ""): string {
  const noun = table.replace(/s$/, "").replaceAll("_", " ");
  const [, values = ""] = /\(tenant_id, .+?\)=\([^,]*, (.*)\)/s.exec(key) ?? /\)=\((.*)\)/s.exec(key) ?? [];
  return `The ${[noun, values].join(" ").trim()} exists already.`;
}

/** What Postgres refused because of the values given, in words. The catalog names its constraints as sentences. */
export function asRefusal(error: unknown): Problem | undefined {
  const { code, constraint, column, message, table, detail: key } = error as Partial<Record<string, string>>;
  if (!code || !/^2[23]...$/.test(code)) return undefined;
  if (code === "23502") return new Problem(422, "refused", `${column ?? "A value"} is needed here.`);
  if (constraint?.endsWith("_pkey")) return new Problem(409, "exists", whatExists(table, key));
  const detail = constraint ? `It breaks the rule that ${constraint.replaceAll("_", " ")}.` : (message ?? "");
  return new Problem(code === "23505" ? 409 : 422, constraint?.replaceAll("_", "-") ?? "refused", detail);
}

/** Undefined for a fault of ours, whose message stays in the log. */
export function asProblem(error: unknown): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof InputError) return new Problem(422, "refused", error.message);
  if (error instanceof VendorError) {
    const status = error.kind === "account" || error.kind === "refused" ? 422 : 502;
    return new Problem(
      status,
      "marketplace",
      `The marketplace call failed (${error.code}): ${error.message}`,
    );
  }
  // Fastify's and its plugins' own.
  const { statusCode = 500, message } = error as Error & { statusCode?: number };
  if (statusCode >= 500) return asRefusal(error);
  return new Problem(
    statusCode,
    (STATUS_CODES[statusCode] ?? "").toLowerCase().replaceAll(" ", "-"),
    message,
  );
}

export function detailsOf({ status, code, message, errors }: Problem): Details {
  return { status, title: STATUS_CODES[status] ?? "", code, detail: message, errors };
}
