// Making a VendorError, and telling one from another.
import { VendorError, type VendorErrorKind } from "../connection";
import type { Problem } from "../content";

export const accountError = (code: string, message: string): VendorError =>
  new VendorError("account", code, message);
export const refusedError = (code: string, message: string): VendorError =>
  new VendorError("refused", code, message);
export const unknownError = (code: string, message: string): VendorError =>
  new VendorError("unknown", code, message);

/** Refuses a write before the vendor is asked, if there is a problem. */
export function refuse(problem: Problem | undefined): void {
  if (problem) throw refusedError(problem.code, problem.message);
}

/** What an HTTP status means where the vendor says nothing else. */
export function kindOfStatus(status: number): VendorErrorKind {
  if (status === 429) return "throttled";
  if (status === 401 || status === 403) return "account";
  return status >= 400 && status < 500 && status !== 408 ? "refused" : "unknown";
}

/** Keeps the status, which tells a missing item from a bad request. The vendor's own code stays in `code`. */
export class HttpError extends VendorError {
  constructor(
    readonly status: number,
    code: string,
    message: string,
    kind = kindOfStatus(status),
  ) {
    super(kind, code, message);
  }
}

export const hasKind = (error: unknown, ...kinds: VendorErrorKind[]): error is VendorError =>
  error instanceof VendorError && kinds.includes(error.kind);

export const hasStatus = (error: unknown, ...statuses: number[]): error is HttpError =>
  error instanceof HttpError && statuses.includes(error.status);

/** Whether the vendor refused the request, with one of these statuses if any are given. */
export const isRefusal = (error: unknown, ...statuses: number[]): error is HttpError =>
  error instanceof HttpError &&
  error.kind === "refused" &&
  (statuses.length === 0 || statuses.includes(error.status));

/** Makes a handler for `catch` that turns an expected error into undefined. */
export function ignore(isExpected: (error: unknown) => boolean): (error: unknown) => undefined {
  return (error) => {
    if (!isExpected(error)) throw error;
  };
}

/** For `catch`: a 404 becomes undefined. */
export const unlessMissing = ignore((error) => isRefusal(error, 404));

/** For `catch`, on a step before a write: however that step ended, the write itself has not left. */
export function asNotSent(error: unknown): never {
  throw hasKind(error, "unknown", "refused") ? new VendorError("not-sent", error.code, error.message) : error;
}

export const asWriteFault = (error: unknown): VendorError =>
  error instanceof VendorError ? error : unknownError("internal-error", String(error));
