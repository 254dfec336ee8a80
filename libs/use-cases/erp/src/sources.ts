import { randomBytes } from "node:crypto";

import { checkErpWarehouses, declareErpSource, deleteErpSource, slug } from "@shelfsync/catalog";
import { erpConnectorConfig, erpConnectorName, erpTopic } from "@shelfsync/events";
import { found, InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { createConnector, removeConnector, type ErpContext } from "./connectors";
import type { Declaration } from "./declaration";
import { checkSellerTable } from "./seller-database";

export const declaredSource = z.object({
  topic: z.string(),
  connector: z
    .object({ name: z.string(), config: z.record(z.string(), z.string()) })
    .nullable()
    .describe("Where you run it: add the database's address and login, and give it to Kafka Connect"),
  slotLeft: z.string().nullable().describe("A former replication slot that must be dropped by hand"),
});

/** Adds or replaces a source. Each declaration gets a new stream, and so a new snapshot. */
export async function declareSource(
  context: ErpContext,
  tenantId: string,
  id: string,
  declared: Declaration,
): Promise<z.infer<typeof declaredSource>> {
  const { engine, table, warehouses, connection, figures } = declared;
  if (!slug.safeParse(id).success)
    throw new InputError("A source's id has up to 63 lower-case letters, digits, - and _.");
  await checkErpWarehouses(context.database, tenantId, id, Object.keys(warehouses));
  const checked = connection && (await checkSellerTable(connection, declared));
  const columns = {
    key: checked?.key ?? declared.keyColumns ?? [],
    sku: declared.skuColumn,
    warehouse: declared.warehouseColumn ?? null,
    quantity: declared.quantityColumn,
  };
  const stream = randomBytes(8).toString("hex");
  const config = erpConnectorConfig(stream, { engine, table, columns });
  // First, so that a refusal by Connect leaves a working source as it was.
  if (connection) await createConnector(context, stream, config, connection);
  const former = await context.database.transaction((sql) =>
    declareErpSource(sql, { tenantId, id, stream, table, columns, warehouses }, figures, checked?.clock),
  );
  return {
    topic: erpTopic(stream),
    connector: connection ? null : { name: erpConnectorName(stream), config },
    slotLeft: former === undefined ? null : await removeConnector(context, former, connection),
  };
}

export async function removeSource(
  context: ErpContext,
  tenantId: string,
  id: string,
): Promise<{ slotLeft: string | null }> {
  const stream = found(await deleteErpSource(context.database, tenantId, id), `source ${id}`);
  return { slotLeft: await removeConnector(context, stream) };
}
