// Making verdicts, and giving them to the writes of a batch.
import type { VendorError } from "../connection";
import type { Problem } from "../content";
import type { AnyVerdict, Verdict, Write } from "../writer";
import { asWriteFault } from "./errors";

export type Verdicts = Map<string, AnyVerdict>;

export const CONFIRMED: Verdict = { status: "confirmed" };

export const rejected = (code: string, message: string): Verdict => ({ status: "rejected", code, message });

export const unknownOutcome = (code: string, message: string): Verdict => ({
  status: "unknown",
  code,
  message,
});

export function deferred({ code, message }: Problem, retryInMs = 0, overdueAfterMs?: number): Verdict {
  return {
    status: "deferred",
    code,
    message,
    retryInMs,
    ...(overdueAfterMs !== undefined && { overdueAfterMs }),
  };
}

export function verdictOfFault(fault: VendorError): Verdict {
  if (fault.kind === "unknown") return unknownOutcome(fault.code, fault.message);
  return fault.kind === "refused" ? rejected(fault.code, fault.message) : deferred(fault);
}

export const isQuantity = (quantity: number, most = Infinity): boolean =>
  Number.isInteger(quantity) && quantity >= 0 && quantity <= most;

export const targetsOf = (writes: readonly Write[]): string[] => writes.map(({ target }) => target);

/** A value for each target. One that gets undefined is left out. */
export function byTarget<W extends Write, Value>(
  writes: readonly W[],
  valueOf: (write: W) => Value | undefined,
): Map<string, Value> {
  return mapDefined(new Map(writes.map((write) => [write.target, write])), valueOf);
}

/** The same keys with other values. One that gets undefined is left out. */
export function mapDefined<Key, From, To>(
  map: ReadonlyMap<Key, From>,
  convert: (value: From) => To | undefined,
): Map<Key, To> {
  const converted = [...map].map(([key, value]) => [key, convert(value)] as const);
  return new Map(converted.filter((entry): entry is [Key, To] => entry[1] !== undefined));
}

/** Adds what `judge` says to `verdicts`, and returns the writes of which it says nothing. */
export function screen<W extends Write>(
  verdicts: Verdicts,
  writes: readonly W[],
  judge: (write: W) => AnyVerdict | undefined,
): W[] {
  return writes.filter((write) => {
    const verdict = judge(write);
    if (verdict) verdicts.set(write.target, verdict);
    return !verdict;
  });
}

/** For a vendor that takes one item per request: sends them side by side, and lets each fail alone. */
export async function writeEach<W extends Write>(
  batch: readonly W[],
  writeOne: (write: W) => Promise<AnyVerdict>,
): Promise<Verdicts> {
  const faults: VendorError[] = [];
  const verdicts = await Promise.all(
    batch.map(async (write): Promise<[string, AnyVerdict]> => {
      try {
        return [write.target, await writeOne(write)];
      } catch (error) {
        const fault = asWriteFault(error);
        faults.push(fault);
        return [write.target, verdictOfFault(fault)];
      }
    }),
  );
  // The same fault for all is the account's, and the lane should show it and back off.
  const [first] = faults;
  const isShared = faults.filter(({ kind }) => kind === first?.kind).length === batch.length;
  if (first && first.kind !== "refused" && isShared) throw first;
  return new Map(verdicts);
}
