import { ApiError } from "@shelfsync/client";
import { VendorError } from "@shelfsync/ports";
import { InputError } from "@shelfsync/runtime";
import { kebabCase } from "es-toolkit";

/** The person pressed Ctrl-C, or answered no. */
export class Cancelled extends Error {}

/** One or two lines for a person, with no stack trace. */
export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // Where the API names one of its fields, the person knows it as a flag.
  if (error instanceof ApiError)
    return error.message.replaceAll(/`([a-z]+[A-Z]\w*)`/g, (_, field: string) => `--${kebabCase(field)}`);
  if (error instanceof VendorError) return `The marketplace call failed (${error.code}): ${error.message}`;
  // Postgres puts the offending key in `detail`.
  const { detail, code } = error as { detail?: string; code?: string };
  return [error.message || code, detail].filter(Boolean).join("\n");
}

/** 2 for bad input, 3 for a key that may not do it, 130 for a cancel, and 1 for what is worth trying again. */
export function exitCodeOf(error: unknown): number {
  if (error instanceof Cancelled) return 130;
  if (!(error instanceof ApiError)) return error instanceof InputError ? 2 : 1;
  if (error.status === 401 || error.status === 403) return 3;
  return error.status >= 400 && error.status < 500 && error.status !== 429 ? 2 : 1;
}
