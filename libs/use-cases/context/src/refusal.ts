import { asDatabaseRefusal } from "@shelfsync/catalog";
import { VendorError } from "@shelfsync/ports";
import { InputError, Refusal } from "@shelfsync/runtime";

/** Undefined for a fault of ours, whose message stays in the log. */
export function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof InputError) return new Refusal("refused", "refused", error.message);
  if (!(error instanceof VendorError)) return asDatabaseRefusal(error);
  const kind = error.kind === "account" || error.kind === "refused" ? "refused" : "upstream";
  return new Refusal(kind, "marketplace", `The marketplace call failed (${error.code}): ${error.message}`);
}
