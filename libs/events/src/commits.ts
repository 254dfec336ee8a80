import type { EachBatchPayload } from "kafkajs";

/** Commits offsets on a timer, as a commit per batch costs more than a small batch does. */
export interface Commits {
  /** The batch's offset has been resolved. */
  handled(payload: EachBatchPayload): void;
  /** Never rejects: a lost commit only means that records are handled again. */
  flush(): Promise<void>;
}

const COMMIT_DELAY_MS = 1000;

export function openCommits(): Commits {
  let latest: EachBatchPayload | undefined;
  let timer: NodeJS.Timeout | undefined;

  async function flush(): Promise<void> {
    clearTimeout(timer);
    // Any batch gives the offsets of all partitions, and after a rebalance only those resolved since.
    await latest?.commitOffsetsIfNecessary(latest.uncommittedOffsets()).catch(() => undefined);
    timer = undefined;
    if (latest?.isRunning() && latest.uncommittedOffsets().topics.length > 0) handled(latest);
  }

  function handled(payload: EachBatchPayload): void {
    latest = payload;
    timer ??= setTimeout(() => void flush(), COMMIT_DELAY_MS).unref();
  }

  return { handled, flush };
}
