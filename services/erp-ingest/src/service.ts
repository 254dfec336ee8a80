import {
  awaitDatabase,
  countErpAttention,
  listErpSources,
  openDatabase,
  type Database,
  type ErpSource,
  type Sql,
} from "@shelfsync/catalog";
import { openErpStreams, type ErpStreams } from "@shelfsync/events";
import {
  Alarm,
  awaitDependency,
  observeGauges,
  repeat,
  sleep,
  type Log,
  type Service,
} from "@shelfsync/runtime";

import { createReader } from "./reader";
import { writeLevels } from "./writer";

const CHECK_INTERVAL_MS = 1000;

/** Every replica joins every source's consumer group, and Kafka gives each source to one of them. */
export async function start(service: Service): Promise<void> {
  const { log, signal } = service;
  const database = openDatabase("erp-ingest");
  service.onStop(() => database.close());
  const streams = openErpStreams(log);
  await Promise.all([
    awaitDependency(service, "Kafka", () => streams.reach()),
    awaitDatabase(database, service),
  ]);
  watchAttention(database);

  const workers = new Map<string, { ended: AbortController; done: Promise<void> }>();
  const keepWorkers = async (): Promise<number> => {
    const sources = new Map((await listErpSources(database)).map((source) => [source.stream, source]));
    for (const [stream, { ended }] of workers) if (!sources.has(stream)) ended.abort();
    for (const [stream, source] of sources) {
      if (workers.has(stream)) continue;
      const ended = new AbortController();
      const sourceLog = log.child({ tenant: source.tenantId, source: source.id });
      const done = work(database, streams, source, sourceLog, AbortSignal.any([signal, ended.signal]))
        .then(() => (ended.signal.aborted ? streams.remove(stream) : undefined))
        .catch((error: unknown) => sourceLog.warn({ err: error }, "could not delete a former source's topic"))
        .finally(() => workers.delete(stream));
      workers.set(stream, { ended, done });
    }
    return CHECK_INTERVAL_MS;
  };
  await awaitDependency(service, "the list of sources", keepWorkers);
  const keeping = repeat({ name: "listing sources", log, signal }, keepWorkers);
  service.onStop(async () => {
    await keeping;
    await Promise.all([...workers.values()].map(({ done }) => done));
  });
}

async function work(
  database: Database,
  streams: ErpStreams,
  source: ErpSource,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  const alarm = new Alarm();
  const reader = createReader(database, log, source, () => alarm.ring());
  await Promise.all([
    writeLevels(database, source, { log, signal, alarm }),
    repeat({ name: "following the source", log, signal }, async () => {
      const following = await streams.follow(source.stream, reader);
      while (!signal.aborted && !following.crashed()) await sleep(CHECK_INTERVAL_MS, signal);
      await following.stop();
      return CHECK_INTERVAL_MS;
    }),
  ]);
}

/** The gauges cover all tenants, so every replica reports the same figures. */
function watchAttention(sql: Sql): void {
  observeGauges(
    {
      shelfsync_erp_failing_sources: "ERP sources whose figures are stale or in doubt.",
      shelfsync_erp_refused_rows: "ERP rows that cannot be read, and levels with stock and no product.",
    },
    async () => {
      const { failingSources, refusedRows } = await countErpAttention(sql);
      return {
        shelfsync_erp_failing_sources: [{ value: failingSources }],
        shelfsync_erp_refused_rows: [{ value: refusedRows }],
      };
    },
  );
}
