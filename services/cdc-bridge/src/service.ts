import { openPreparedDatabase } from "@shelfsync/catalog";
import { consumeAsOwner } from "@shelfsync/delivery";
import { CDC_CATALOG_TOPIC, openBus } from "@shelfsync/events";
import { Alarm, coalesce, type Service } from "@shelfsync/runtime";

import { decodeChange, handleChanges, type Change, type PartitionChanges } from "./changes";
import { createEmitter } from "./emitter";
import { keepHouse } from "./housekeeping";
import { relayEvents } from "./relay-events";
import { serveWakeups } from "./wakeups";

export async function start(service: Service): Promise<void> {
  const database = openPreparedDatabase("cdc-bridge");
  service.onStop(() => database.close());
  const bus = await openBus("cdc-bridge", service);
  const emit = await createEmitter(database, bus);
  const alarm = new Alarm();
  const handle = coalesce<PartitionChanges>((batches) =>
    handleChanges({ database, emit, signal: service.signal }, batches),
  );

  const ownership = await consumeAsOwner<Change>(
    { sql: database, bus, service },
    (owned) => ({
      group: "shelfsync.cdc-bridge",
      topic: CDC_CATALOG_TOPIC,
      decode: decodeChange,
      handle: (changes, partition) => handle({ changes, fence: owned.fenceOf(partition) }),
    }),
    () => alarm.ring(),
  );
  await relayEvents(database, bus, service);
  const loops = [
    serveWakeups({ database, bus, emit, ownership, alarm }, service),
    keepHouse(database, service),
  ];
  service.onStop(() => Promise.all(loops));
}
