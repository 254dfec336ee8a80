import {
  changeErpRows,
  lockErpStream,
  saveErpPartitions,
  saveErpProgress,
  sumErpLevels,
  type Database,
  type ErpSource,
  type Sql,
} from "@shelfsync/catalog";
import { erpGroup, erpTopic, type StreamReader, type StreamRecord } from "@shelfsync/events";
import type { Log } from "@shelfsync/runtime";
import { setAside } from "@shelfsync/workers";
import { z } from "zod";

import { decodeRecord, type StreamEvent } from "./decode";
import { foldEvents } from "./fold";

/** Folds each batch in one transaction, and calls `onCount` when the source has a newer count. */
export function createReader(
  database: Database,
  log: Log,
  source: ErpSource,
  onCount: () => void,
): StreamReader {
  return {
    nextOffset: async () => (await lockErpStream(database, source.stream))?.nextOffset ?? 0,
    refuse: (partitions) => saveErpPartitions(database, source.stream, partitions),
    async handle(records, lost) {
      if (await database.transaction((sql) => foldBatch(sql, log, source, records, lost))) onCount();
    },
  };
}

async function foldBatch(
  sql: Sql,
  log: Log,
  source: ErpSource,
  records: readonly StreamRecord[],
  lost: boolean,
): Promise<boolean> {
  const stored = await lockErpStream(sql, source.stream);
  if (!stored) return false;
  const unread = records.filter(({ offset }) => lost || offset >= stored.nextOffset);
  const last = unread.at(-1);
  if (!last) return false;

  const events = await decodeAll(sql, log, source, unread);
  const { whole, rest, progress } = foldEvents(
    lost ? { ...stored.progress, phase: "lost" } : stored.progress,
    events,
  );
  if (whole) {
    await changeErpRows(sql, source, whole.changes);
    await sumErpLevels(sql, source, whole.countedAtMs);
  }
  await changeErpRows(sql, source, rest);
  await saveErpProgress(sql, source.stream, last.offset + 1, progress);
  if (progress.phase !== stored.progress.phase)
    log.info({ phase: progress.phase }, "the source changed phase");
  return whole !== undefined;
}

async function decodeAll(
  sql: Sql,
  log: Log,
  source: ErpSource,
  records: readonly StreamRecord[],
): Promise<StreamEvent[]> {
  const events: StreamEvent[] = [];
  for (const record of records) {
    try {
      events.push(...decodeRecord(source, record));
    } catch (error) {
      events.push({ kind: "set-aside" });
      await setAside(sql, log, {
        group: erpGroup(source.stream),
        topic: erpTopic(source.stream),
        partition: 0,
        offset: String(record.offset),
        key: record.key,
        value: record.value ?? Buffer.alloc(0),
        error: error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message,
      });
    }
  }
  return events;
}
