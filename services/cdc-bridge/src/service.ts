import { awaitDatabase, openPreparedDatabase } from "@shelfsync/catalog";
import { CDC_CATALOG_TOPIC, openBus } from "@shelfsync/events";
import { Alarm, coalesce, type Service } from "@shelfsync/runtime";
import { consumeAsOwner, type Ownership } from "@shelfsync/workers";

import { createDispatcher, type FenceOf } from "./dispatcher";
import { handleChanges, type PartitionChanges } from "./changes";
import { decodeChange, type RowChange } from "./debezium";
import { createPublisher } from "./publisher";
import { serveHints } from "./hints";
import { readHousekeepingSettings, runHousekeeping } from "./housekeeping";
import { relayEvents } from "./relay-events";
import { serveWakeups } from "./wakeups";

export async function start(service: Service): Promise<void> {
  const database = openPreparedDatabase("cdc-bridge");
  service.onStop(() => database.close());
  const housekeeping = readHousekeepingSettings();
  const [bus] = await Promise.all([openBus("cdc-bridge", service), awaitDatabase(database, service)]);
  const publish = await createPublisher(database, bus);
  // Changes can arrive before joining the group has returned.
  let owned: Ownership | undefined;
  const fenceOf: FenceOf = (tenantId) => owned?.fenceOf(bus.partitionOf(tenantId));
  const dispatcher = createDispatcher({ database, publish, fenceOf }, service);
  const { dispatch } = dispatcher;
  const alarm = new Alarm();
  const handle = coalesce<PartitionChanges>((batches) =>
    handleChanges({ database, dispatch, signal: service.signal }, batches),
  );

  await consumeAsOwner<RowChange>(
    { sql: database, bus, service },
    (given) => {
      owned = given;
      return {
        group: "shelfsync.cdc-bridge",
        topic: CDC_CATALOG_TOPIC,
        // Sell-outs and orders do not wait for this, as they are hinted.
        lingerMs: 200,
        decode: decodeChange,
        handle: (changes, partition) => handle({ changes, fence: given.fenceOf(partition) }),
      };
    },
    () => alarm.ring(),
  );
  await relayEvents(database, bus, service);
  const loops = [
    serveHints({ database, dispatch, fenceOf }, service),
    serveWakeups({ database, dispatcher, fenceOf, alarm }, service),
    runHousekeeping(database, housekeeping, service),
  ];
  service.onStop(() => Promise.all(loops));
}
