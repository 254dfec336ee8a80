// Events are rows, written in the transaction of the fact that they report. This turns Debezium's JSON of
// them into Avro on the public topics, in a consumer group of its own so that it never delays stock.

import type { Sql } from "@shelfsync/catalog";
import {
  CDC_EVENTS_TOPIC,
  orUndecodable,
  topics,
  type Bus,
  type ChangeRecord,
  type DeliveryRecord,
  type Encoded,
  type OrderEventRecord,
} from "@shelfsync/events";
import { coalesce, type Service } from "@shelfsync/runtime";
import { setAside } from "@shelfsync/workers";
import { z } from "zod";

import { wholeRow, type StreamedRow } from "./whole-event";

const time = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));
const orNull = <T extends z.ZodType>(type: T): z.ZodDefault<z.ZodNullable<T>> =>
  type.nullable().default(null);
const text = z.string();
const event = { event_id: text, at: time };

const order = z.object({
  parentOrderId: orNull(text),
  placedAt: time,
  location: text,
  status: text,
  vendorStatus: text,
  lines: z.array(
    z.object({
      lineId: text,
      offerId: text,
      sku: orNull(text),
      orderedQuantity: z.int(),
      openQuantity: z.int(),
      shippedQuantity: z.int(),
      oversoldQuantity: z.int(),
      unitPrice: orNull(z.object({ amountMinor: z.int(), currency: text })),
    }),
  ),
});
const returned = z.object({ returnId: text, lineId: text, quantity: z.int() });

const orderEvent = z
  .object({ ...event, tenant_id: text, account: text, order_id: text, type: text, body: text })
  .transform((row): OrderEventRecord => {
    const body: unknown = JSON.parse(row.body);
    return {
      eventId: row.event_id,
      at: row.at,
      tenantId: row.tenant_id,
      account: row.account,
      orderId: row.order_id,
      type: row.type,
      ...(row.type === "returned"
        ? { order: null, returned: returned.parse(body) }
        : { order: order.parse(body), returned: null }),
    };
  });

const delivery = z
  .object({
    ...event,
    tenant_id: text,
    marketplace: text,
    account: text,
    target: text,
    sku: text,
    action: text,
    version: z.int(),
    value: z.int(),
    cause: text,
    status: text,
    vendor_code: orNull(text),
    message: orNull(text),
    latency_ms: orNull(z.int()),
  })
  .transform(({ event_id, tenant_id, vendor_code, latency_ms, ...row }): DeliveryRecord => ({
    ...row,
    eventId: event_id,
    tenantId: tenant_id,
    vendorCode: vendor_code,
    latencyMs: latency_ms,
  }));

const change = z
  .object({
    ...event,
    tenant_id: orNull(text),
    sku: orNull(text),
    table_name: text,
    old_row: orNull(text),
    new_row: orNull(text),
    actor: text,
    change_id: text,
  })
  .transform((row): ChangeRecord => ({
    eventId: row.event_id,
    at: row.at,
    tenantId: row.tenant_id,
    sku: row.sku,
    table: row.table_name,
    oldRow: row.old_row,
    newRow: row.new_row,
    actor: row.actor,
    changeId: row.change_id,
  }));

const envelope = z.object({
  op: z.string().optional(),
  after: z.record(z.string(), z.unknown()),
  source: z.object({ table: z.enum(["order_events", "audit", "history"]), txId: z.int().nullish() }),
});

interface Event {
  readonly order?: OrderEventRecord;
  readonly delivery?: DeliveryRecord;
  readonly change?: ChangeRecord;
}

export async function decodeEvent(sql: Sql, bytes: Buffer, signal: AbortSignal): Promise<Event> {
  const { op, after, source } = orUndecodable(() => envelope.parse(JSON.parse(bytes.toString())));
  // A rename moves old rows to the new SKU. Their events have been told.
  if (op === "u") return {};
  const { table, txId } = source;
  const row = await wholeRow(sql, { table, row: after, transactionId: txId ?? undefined }, signal);
  return orUndecodable(() => eventOf(table, row));
}

function eventOf(table: string, row: StreamedRow["row"]): Event {
  if (table === "order_events") return { order: orderEvent.parse(row) };
  return table === "audit" ? { delivery: delivery.parse(row) } : { change: change.parse(row) };
}

export async function relayEvents(sql: Sql, bus: Bus, service: Service): Promise<void> {
  const encodeOrders = await bus.encoder(topics.orders);
  const encodeDeliveries = await bus.encoder(topics.deliveries);
  const encodeChanges = await bus.encoder(topics.changes);
  const send = coalesce<Encoded[]>((ofPartitions) => bus.send(ofPartitions.flat()));
  await bus.consume<Event>({
    group: "shelfsync.cdc-bridge.events",
    topic: CDC_EVENTS_TOPIC,
    // They unpack to over ten times that.
    fetchBytes: 48 * 1024,
    lingerMs: 1000,
    decode: (bytes) => decodeEvent(sql, bytes, service.signal),
    setAside: (record) => setAside(sql, service.log, record),
    handle: (events) =>
      send([
        ...encodeOrders(events.flatMap((each) => each.order ?? [])),
        ...encodeDeliveries(events.flatMap((each) => each.delivery ?? [])),
        ...encodeChanges(events.flatMap((each) => each.change ?? [])),
      ]),
  });
}
