import { randomBytes } from "node:crypto";

import { declareErpSource, slug, type Sql } from "@shelfsync/catalog";
import { erpConnectorConfig, erpConnectorName, erpTopic } from "@shelfsync/events";
import { found, Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { createConnector, removeConnector } from "./connectors";
import { declaration } from "./declaration";
import { checkSellerTable } from "./seller-database";

const source = z.object({
  id: z.string(),
  table: z.string(),
  columns: z.object({
    key: z.array(z.string()),
    sku: z.string(),
    warehouse: z.string().nullable(),
    quantity: z.string(),
  }),
  warehouses: z.record(z.string(), z.array(z.string())),
  url: z.string().nullable().describe("Null where someone else runs the connector"),
  topic: z.string(),
  phase: z.enum(["waiting", "snapshot", "streaming", "lost"]),
  countedAt: z
    .date()
    .nullable()
    .describe("Every change that the ERP committed up to this time has been read"),
  faults: z.array(z.string()),
  refusedRows: z.int(),
});
type Source = z.infer<typeof source>;

const slotLeft = z.string().nullable().describe("A former replication slot that must be dropped by hand");

async function readSources(sql: Sql, tenantId: string): Promise<Source[]> {
  const rows = await sql.rows<Omit<Source, "topic"> & { stream: string }>(
    `SELECT s.id, s.table_name AS "table", s.columns, c.database_url AS url, stream, s.progress ->> 'phase' AS phase, s.counted_at AS "countedAt",
       (SELECT jsonb_object_agg(warehouse, codes) FROM catalog.erp_warehouses WHERE (tenant_id, source) = ($1, s.id)) AS warehouses,
       ARRAY(SELECT message FROM catalog.erp_faults WHERE (tenant_id, source) = ($1, s.id)) AS faults,
       (SELECT count(*) FROM catalog.erp_refusals WHERE (tenant_id, source) = ($1, s.id)) AS "refusedRows"
     FROM catalog.erp_sources s LEFT JOIN api.erp_connectors c USING (stream) WHERE s.tenant_id = $1 ORDER BY s.id`,
    [tenantId],
  );
  return rows.map((row) => ({ ...row, topic: erpTopic(row.stream) }));
}

/** Before a connector is made for nothing. */
async function checkWarehouses(
  sql: Sql,
  tenantId: string,
  id: string,
  warehouses: readonly string[],
): Promise<void> {
  const [unfit] = await sql.rows<{ warehouse: string; source: string | null }>(
    `SELECT given AS warehouse, e.source FROM unnest($3::text[]) given
     LEFT JOIN catalog.warehouses w ON (w.tenant_id, w.id) = ($1, given)
     LEFT JOIN catalog.erp_warehouses e ON (e.tenant_id, e.warehouse) = ($1, given) WHERE w.id IS NULL OR e.source <> $2`,
    [tenantId, id, warehouses],
  );
  if (!unfit) return;
  throw unfit.source === null
    ? new Refusal("refused", "refused", `There is no warehouse ${unfit.warehouse}.`)
    : new Refusal(
        "conflict",
        "exists",
        `Warehouse ${unfit.warehouse} takes its figures from the source ${unfit.source}.`,
      );
}

export const erpRoutes = [
  route("GET /tenants/:tenant/erp-sources", {
    summary: "List the tables in a seller's own databases from which stock is read",
    access: "operator",
    reply: z.object({ items: z.array(source) }),
    handle: async ({ database, params }) => ({ items: await readSources(database, params.tenant) }),
  }),
  route("PUT /tenants/:tenant/erp-sources/:source", {
    summary:
      "Read stock from a table in a seller's own database. Every call starts over, with a new snapshot",
    access: "operator",
    body: declaration,
    reply: z.object({
      topic: z.string(),
      connector: z
        .object({ name: z.string(), config: z.record(z.string(), z.string()) })
        .nullable()
        .describe("Where you run it: add the database's address and login, and give it to Kafka Connect"),
      slotLeft,
    }),
    async handle(call) {
      const { database, params, body } = call;
      const { engine, table, warehouses, connection } = body;
      if (!slug.safeParse(params.source).success)
        throw new Refusal(
          "refused",
          "refused",
          "A source's id has up to 63 lower-case letters, digits, - and _.",
        );
      await checkWarehouses(database, params.tenant, params.source, Object.keys(warehouses));
      const checked = connection && (await checkSellerTable(connection, body));
      const columns = {
        key: checked?.key ?? body.keyColumns ?? [],
        sku: body.skuColumn,
        warehouse: body.warehouseColumn ?? null,
        quantity: body.quantityColumn,
      };
      const stream = randomBytes(8).toString("hex");
      const config = erpConnectorConfig(stream, { engine, table, columns });
      // First, so that a refusal by Connect leaves a working source as it was.
      if (connection) await createConnector(call, stream, config, connection);
      const former = await database.transaction((sql) =>
        declareErpSource(
          sql,
          { tenantId: params.tenant, id: params.source, stream, table, columns, warehouses },
          body.figures,
          checked?.clock,
        ),
      );
      return {
        topic: erpTopic(stream),
        connector: connection ? null : { name: erpConnectorName(stream), config },
        slotLeft: former === undefined ? null : await removeConnector(call, former, connection),
      };
    },
  }),
  route("DELETE /tenants/:tenant/erp-sources/:source", {
    summary: "Stop reading a source, and remove its connector and slot. Stock stays as it is",
    access: "operator",
    reply: z.object({ slotLeft }),
    async handle(call) {
      const [removed] = await call.database.rows<{ stream: string }>(
        "DELETE FROM catalog.erp_sources WHERE (tenant_id, id) = ($1, $2) RETURNING stream",
        [call.params.tenant, call.params.source],
      );
      return { slotLeft: await removeConnector(call, found(removed, `source ${call.params.source}`).stream) };
    },
  }),
];
