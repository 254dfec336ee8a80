import type { z } from "zod";

export type RefusalKind =
  | "invalid"
  | "unauthorized"
  | "forbidden"
  | "missing"
  | "conflict"
  | "gone"
  | "too-large"
  | "refused"
  | "busy"
  | "upstream"
  | "unavailable";

export interface FieldError {
  readonly at: string;
  readonly detail: string;
}

const ERRORS_SHOWN = 100;

/** A request that was not carried out, for a reason that its sender may read. `code` is public and stable. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly kind: RefusalKind,
    readonly code: string,
    detail: string,
    readonly errors?: FieldError[],
  ) {
    super(detail);
  }
}

export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Refusal("missing", "not-found", `There is no ${what}.`);
  return value;
}

export function describeIssues({ issues }: z.ZodError): FieldError[] {
  return issues.slice(0, ERRORS_SHOWN).map(({ path, message }) => ({ at: path.join("."), detail: message }));
}

export function inOneLine(errors: readonly FieldError[]): string {
  return errors
    .slice(0, 5)
    .map(({ at, detail }) => (at ? `${at}: ${detail}` : detail))
    .join("; ");
}
