import { readFileSync } from "node:fs";
import { join } from "node:path";

import type {
  AccountRecord,
  ChangeRecord,
  DeliveryRecord,
  DesiredListingRecord,
  DesiredPriceRecord,
  DesiredRecord,
  DesiredStockRecord,
  InventoryRecord,
  OrderEventRecord,
} from "./records";

export interface Topic<Value> {
  readonly name: string;
  readonly compacted: boolean;
  /** Avro, as JSON text. */
  readonly schema: string;
  key(value: Value): string;
  /** What picks the partition, where that is not the whole key. */
  partitionKey?(value: Value): string;
}

/** All of an account's records go to one partition number, whose owner runs that account. */
export function accountKey({ tenantId, account }: { tenantId: string; account: string }): string {
  return `${tenantId}/${account}`;
}

function topic<Value>(name: string, shape: Omit<Topic<Value>, "name" | "schema">): Topic<Value> {
  return {
    name: `shelfsync.${name}`,
    schema: readFileSync(join(__dirname, `../schemas/${name}.avsc`), "utf8"),
    ...shape,
  };
}

const byTarget = {
  compacted: true,
  key: (record: DesiredRecord): string => `${accountKey(record)}/${record.target}`,
  partitionKey: accountKey,
};
const skuKey = ({ tenantId, sku }: { tenantId: string | null; sku: string | null }): string =>
  `${tenantId ?? ""}/${sku ?? ""}`;

export const topics = {
  inventory: topic<InventoryRecord>("inventory.v1", { compacted: true, key: skuKey }),
  desiredStock: topic<DesiredStockRecord>("stock.desired.v1", byTarget),
  desiredPrices: topic<DesiredPriceRecord>("price.desired.v1", byTarget),
  desiredListings: topic<DesiredListingRecord>("listing.desired.v1", byTarget),
  accounts: topic<AccountRecord>("accounts.v1", { compacted: true, key: accountKey }),
  orders: topic<OrderEventRecord>("orders.v1", {
    compacted: false,
    key: (event) => `${accountKey(event)}/${event.orderId}`,
  }),
  deliveries: topic<DeliveryRecord>("deliveries.v1", { compacted: false, key: skuKey }),
  changes: topic<ChangeRecord>("changes.v1", { compacted: false, key: skuKey }),
};

export const subjectOf = ({ name }: { name: string }): string => `${name}-value`;

export const PUBLIC_TOPICS: readonly Topic<never>[] = Object.values(topics);

/** Debezium's JSON, keyed by tenant. Only the bridge reads these. */
export const CDC_CATALOG_TOPIC = "shelfsync.cdc.catalog";
export const CDC_EVENTS_TOPIC = "shelfsync.cdc.events";
