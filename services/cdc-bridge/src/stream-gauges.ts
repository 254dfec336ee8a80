import { only, type Sql } from "@shelfsync/catalog";
import { isConnectorRunning, REPLICATION_SLOTS } from "@shelfsync/events";
import { observeGauges, type Sample } from "@shelfsync/runtime";

interface Slot {
  readonly slot: string;
  readonly active: number;
  readonly lagBytes: number;
  readonly retainedBytes: number;
  readonly heartbeatSeconds: number;
}

/** The way from a commit to the bridge. Every replica reports the same figures. */
export function observeStream(sql: Sql, connectUrl: string): void {
  observeGauges(
    {
      shelfsync_connector_running:
        "1 while Kafka Connect says that the connector's task runs, and 0 if Connect is down.",
    },
    async () => ({
      shelfsync_connector_running: await Promise.all(
        REPLICATION_SLOTS.map(async (connector) => ({
          value: Number(await isConnectorRunning(connectUrl, connector)),
          labels: { connector },
        })),
      ),
    }),
  );
  observeGauges(
    {
      shelfsync_slot_active: "1 while the replication slot exists and a connector reads it.",
      shelfsync_slot_lag_bytes: "WAL that the slot's connector has yet to confirm.",
      shelfsync_slot_retained_bytes: "WAL that Postgres keeps for the slot.",
      shelfsync_slot_heartbeat_seconds:
        "The time since the slot's connector last wrote its heartbeat, normally under 15.",
      shelfsync_oldest_wakeup_seconds: "How long the oldest due wakeup has waited for the bridge.",
    },
    async () => {
      const slots = await readSlots(sql);
      const perSlot = (field: Exclude<keyof Slot, "slot">): Sample[] =>
        slots.map((row) => ({ value: row[field], labels: { slot: row.slot } }));
      return {
        shelfsync_slot_active: perSlot("active"),
        shelfsync_slot_lag_bytes: perSlot("lagBytes"),
        shelfsync_slot_retained_bytes: perSlot("retainedBytes"),
        shelfsync_slot_heartbeat_seconds: perSlot("heartbeatSeconds"),
        shelfsync_oldest_wakeup_seconds: [await readOldestWakeup(sql)],
      };
    },
  );
}

function readSlots(sql: Sql): Promise<Slot[]> {
  return sql.rows<Slot>(
    `SELECT name AS slot, coalesce(s.active, false)::int AS active,
       coalesce(pg_current_wal_lsn() - s.confirmed_flush_lsn, 0)::float8 AS "lagBytes",
       coalesce(pg_current_wal_lsn() - s.restart_lsn, 0)::float8 AS "retainedBytes",
       coalesce(extract(epoch FROM now() - h.at), 0)::float8 AS "heartbeatSeconds"
     FROM unnest($1::text[]) name
     LEFT JOIN pg_replication_slots s ON s.slot_name = name LEFT JOIN catalog.heartbeats h ON h.slot = name`,
    [REPLICATION_SLOTS],
  );
}

// One index probe per tenant, however many wakeups there are.
async function readOldestWakeup(sql: Sql): Promise<Sample> {
  return only(
    await sql.rows<{ value: number }>(
      `SELECT greatest(0, extract(epoch FROM now() - min(first.due_at)))::float8 AS value
       FROM catalog.tenants t, LATERAL (SELECT min(w.due_at) AS due_at FROM catalog.wakeups w WHERE w.tenant_id = t.id) first`,
    ),
  );
}
