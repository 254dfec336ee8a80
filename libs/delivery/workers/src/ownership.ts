import { randomUUID } from "node:crypto";

import type { Sql } from "@shelfsync/catalog";
import type { Bus, Subscription } from "@shelfsync/events";
import type { Fence } from "@shelfsync/ledger";
import { Alarm, repeat, type Service } from "@shelfsync/runtime";

import { setAside } from "./set-aside";

export interface Ownership {
  fenceOf(partition: number): Fence | undefined;
}

const CHECK_INTERVAL_MS = 3000;

/** Joins the group and keeps a fence for each partition that Kafka assigns. `onChange` follows each rebalance. */
export async function consumeAsOwner<Value>(
  { sql, bus, service }: { sql: Sql; bus: Bus; service: Service },
  subscribe: (ownership: Ownership) => Omit<Subscription<Value>, "setAside" | "onAssigned">,
  onChange: () => void,
): Promise<Ownership> {
  const owner = randomUUID();
  const alarm = new Alarm();
  let fences: readonly Fence[] = [];
  let assigned: readonly number[] = [];
  let claimed = assigned;
  const ownership: Ownership = {
    fenceOf: (partition) =>
      assigned.includes(partition) ? fences.find((fence) => fence.partition === partition) : undefined,
  };
  const subscription = subscribe(ownership);
  const membership = await bus.consume({
    ...subscription,
    setAside: (record) => setAside(sql, service.log, record),
    onAssigned(partitions) {
      assigned = partitions;
      alarm.ring();
    },
  });

  const keeping = repeat(
    { name: "keeping partitions", log: service.log, signal: service.signal, alarm },
    async () => {
      if (claimed !== assigned) {
        const partitions = assigned;
        fences = await takePartitions(sql, subscription.group, owner, partitions);
        claimed = partitions;
        onChange();
      } else if (!(await fencesAreCurrent(sql, fences))) {
        // Either we are the former owner, or a former owner wrote its epoch late. Only Kafka can say which.
        service.log.warn("fenced out of a partition; rejoining the group");
        await membership.rejoin();
      }
      return CHECK_INTERVAL_MS;
    },
  );
  service.onStop(() => keeping);
  return ownership;
}

/** Inside a transaction, this also keeps a successor waiting until it ends. */
export async function assertFence(sql: Sql, { group, partition, epoch }: Fence): Promise<void> {
  const held = await sql.rows(
    "SELECT FROM delivery.partition_owners WHERE (consumer_group, partition, epoch) = ($1, $2, $3) FOR SHARE",
    [group, partition, epoch],
  );
  if (held.length === 0) throw new Error("Another replica has taken over this partition");
}

export async function fencesAreCurrent(sql: Sql, fences: readonly Fence[]): Promise<boolean> {
  const held = await sql.rows(
    `SELECT FROM jsonb_to_recordset($1) AS f("group" text, partition int, epoch bigint)
     JOIN delivery.partition_owners o ON (o.consumer_group, o.partition, o.epoch) = (f."group", f.partition, f.epoch)`,
    [JSON.stringify(fences)],
  );
  return held.length === fences.length;
}

// A partition that stays with its owner keeps its epoch, so that a rebalance does not interrupt its work.
export function takePartitions(
  sql: Sql,
  group: string,
  owner: string,
  partitions: readonly number[],
): Promise<Fence[]> {
  return sql.rows<Fence>(
    `INSERT INTO delivery.partition_owners AS o (consumer_group, partition, owner, aware_owner, epoch)
     SELECT $1, partition, $2, $2, catalog.next_count(0) FROM unnest($3::int[]) partition ORDER BY partition
     ON CONFLICT (consumer_group, partition) DO UPDATE SET aware_owner = excluded.owner,
       owner = excluded.owner, epoch = CASE WHEN o.owner = excluded.owner THEN o.epoch ELSE catalog.next_count(o.epoch) END
     RETURNING consumer_group AS "group", partition, epoch`,
    [group, owner, partitions],
  );
}
