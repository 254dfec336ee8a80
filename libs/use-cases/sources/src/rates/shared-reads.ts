const KEPT_MS = 10 * 60_000;
const FAILURE_KEPT_MS = 60_000;

/** Gives a function by which one read of an address serves all who ask for a while, even if it failed. */
export function sharedReads<T>(): (address: string, nowMs: number, read: () => Promise<T>) => Promise<T> {
  const reads = new Map<string, { readonly result: Promise<T>; untilMs: number }>();
  return (address, nowMs, read) => {
    for (const [key, { untilMs }] of reads) if (untilMs <= nowMs) reads.delete(key);
    const known = reads.get(address);
    if (known) return known.result;
    const entry = { result: read(), untilMs: nowMs + KEPT_MS };
    entry.result.catch(() => (entry.untilMs = nowMs + FAILURE_KEPT_MS));
    reads.set(address, entry);
    return entry.result;
  };
}
