import { readOldestWakeup, readSlots, type SlotState, type Sql } from "@shelfsync/catalog";
import { isConnectorRunning, REPLICATION_SLOTS } from "@shelfsync/events";
import { observeGauges, type Sample } from "@shelfsync/runtime";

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
      const slots = await readSlots(sql, REPLICATION_SLOTS);
      const perSlot = (field: Exclude<keyof SlotState, "slot">): Sample[] =>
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
