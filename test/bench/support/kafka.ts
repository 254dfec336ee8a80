import { openKafka } from "../../../libs/events/dist/kafka.js";
import { sum } from "./stats.ts";
import { waitUntil } from "./wait.ts";

/** The services' own client, with its fix for an idle timer. */
export const kafkaOf = (stack) => openKafka("bench", { warn: () => undefined }, stack.environment);

const GROUPS = {
  "shelfsync.cdc-bridge": "shelfsync.cdc.catalog",
  "shelfsync.cdc-bridge.events": "shelfsync.cdc.events",
  "shelfsync.stock-sync": "shelfsync.stock.desired.v1",
};

/** With fewer than these arriving between two checks, Connect has no backlog. */
const STILL_RECORDS = 100;

async function offsetsOf(admin, groupId, topic) {
  const ends = await admin.fetchTopicOffsets(topic);
  const [{ partitions }] = await admin.fetchOffsets({ groupId, topics: [topic] });
  const total = (offsets) => sum(offsets.map(({ offset }) => Math.max(0, Number(offset))));
  return { end: total(ends), consumed: total(partitions) };
}

async function withAdmin(stack, work) {
  const admin = kafkaOf(stack).admin();
  await admin.connect();
  try {
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
}

/** Waits until every change and event that is committed now has been through the bridge. */
export async function streamsDrained(stack) {
  const [{ lsn }] = await stack.database.rows("SELECT pg_current_wal_flush_lsn()::text AS lsn");
  await waitUntil("Postgres has sent its changes", async () => {
    const sent = await stack.database.rows("SELECT FROM pg_stat_replication WHERE sent_lsn >= $1", [lsn]);
    return sent.length === 2;
  });
  await withAdmin(stack, async (admin) => {
    for (const [groupId, topic] of Object.entries(GROUPS)) {
      let before;
      await waitUntil(
        `${groupId} has caught up`,
        async () => {
          const { end, consumed } = await offsetsOf(admin, groupId, topic);
          const isDone = before !== undefined && consumed >= before && end - before < STILL_RECORDS;
          before = end;
          return isDone;
        },
        { everyMs: 300 },
      );
    }
  });
}
