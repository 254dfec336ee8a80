import { only, storableText, type Sql } from "@shelfsync/catalog";
import type { UndecodableRecord } from "@shelfsync/events";
import { observeGauges, type Log } from "@shelfsync/runtime";

/** Keeps a record that cannot be decoded or handled where a person can see it, so that it blocks nothing (G10). */
export async function setAside(sql: Sql, log: Log, record: UndecodableRecord): Promise<void> {
  const { group, topic, partition, offset } = record;
  const error = storableText(record.error);
  await sql.rows(
    `INSERT INTO delivery.set_aside (consumer_group, topic, partition, record_offset, key, value, error)
     VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
    [group, topic, partition, offset, record.key, record.value, error],
  );
  log.error({ topic, partition, offset, error }, "set aside a record that cannot be decoded");
}

export function observeSetAside(sql: Sql): void {
  observeGauges(
    {
      shelfsync_set_aside_records:
        "Kafka records that could not be decoded or handled, which are kept in `delivery.set_aside`.",
    },
    async () => ({
      shelfsync_set_aside_records: [
        only(await sql.rows<{ value: number }>("SELECT count(*) AS value FROM delivery.set_aside")),
      ],
    }),
  );
}
