export type VendorErrorKind =
  /** The account needs a person: a bad, expired or weak key, a ban, an unpaid bill. Nothing was applied. */
  | "account"
  /** Over a limit, or told to come back later. Nothing was applied. */
  | "throttled"
  /** The vendor refused the request as a whole. Nothing was applied. */
  | "refused"
  /** The request never left this machine. */
  | "not-sent"
  /** A timeout, a 5xx or a reply that we cannot read. A write may have been applied, or may yet be. */
  | "unknown";

/** A whole request failed. */
export class VendorError extends Error {
  override readonly name = "VendorError";

  constructor(
    readonly kind: VendorErrorKind,
    /** The vendor's code verbatim, or else the HTTP status or the network error's code. */
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}
