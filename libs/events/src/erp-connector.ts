import type { ConnectorConfig } from "./connect-secrets";
import { ERP_RETENTION_DAYS, erpTopic } from "./erp-streams";

/** Its names hold no character that has a meaning in a regular expression, a list or an SQL string. */
export interface ErpTable {
  readonly engine: "postgres" | "sqlserver";
  /** With its schema. */
  readonly table: string;
  readonly columns: {
    readonly key: readonly string[];
    readonly sku: string;
    readonly warehouse: string | null;
    readonly quantity: string;
  };
}

/** The seller makes it, so that Shelfsync needs no right to change their database. */
export const ERP_PUBLICATION = "shelfsync";

/** In SQL Server, which cannot write a message to its log. */
export const ERP_HEARTBEAT_TABLE = "dbo.shelfsync_heartbeat";

/** Also the name of its replication slot. */
export const erpConnectorName = (stream: string): string => `shelfsync_erp_${stream}`;

/** A record over 1 MiB would stop the connector. Cut short, a code is still too long to be taken for another. */
export function withBoundedColumns(config: ConnectorConfig): ConnectorConfig {
  return { ...config, "column.truncate.to.4000.chars": config["column.include.list"] ?? "" };
}

/** Debezium's settings for a seller's table, short of where the database is and how to log in. */
export function erpConnectorConfig(
  stream: string,
  { engine, table, columns }: ErpTable,
): Record<string, string> {
  const name = erpConnectorName(stream);
  const pattern = table.replace(".", "\\.");
  // A snapshot gives every row the same key unless the key's columns are included.
  const included = new Set([...columns.key, columns.sku, columns.warehouse ?? columns.sku, columns.quantity]);
  const columnPattern = `${pattern}\\.(${[...included].join("|")})`;
  // A heartbeat is a transaction in the database's own log: its arrival proves that all before it has been read.
  // So there is none while the table's changes do not reach that log's readers.
  const byEngine = {
    postgres: {
      "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
      "plugin.name": "pgoutput",
      "slot.name": name,
      "publication.name": ERP_PUBLICATION,
      "publication.autocreate.mode": "disabled",
      "table.include.list": pattern,
      "column.include.list": columnPattern,
      "heartbeat.action.query": [
        "SELECT pg_logical_emit_message(true, 'shelfsync', concat(c.oid, '/', r.oid))",
        "FROM pg_publication p JOIN pg_publication_tables t USING (pubname)",
        "JOIN pg_namespace n ON n.nspname = t.schemaname",
        "JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, t.tablename)",
        "LEFT JOIN pg_publication_rel r ON (r.prpubid, r.prrelid) = (p.oid, c.oid)",
        `WHERE pubname = '${ERP_PUBLICATION}' AND t.schemaname || '.' || t.tablename = '${table}'`,
        "AND pubinsert AND pubupdate AND pubdelete AND pubtruncate AND to_jsonb(t) ->> 'rowfilter' IS NULL",
      ].join(" "),
      "message.prefix.include.list": "shelfsync",
    },
    sqlserver: {
      "connector.class": "io.debezium.connector.sqlserver.SqlServerConnector",
      "table.include.list": `${pattern},dbo\\.shelfsync_heartbeat`,
      "column.include.list": `${columnPattern},dbo\\.shelfsync_heartbeat\\..*`,
      "heartbeat.action.query": [
        `UPDATE ${ERP_HEARTBEAT_TABLE} SET beat_at = SYSUTCDATETIME() WHERE EXISTS (SELECT 1 FROM sys.tables`,
        `WHERE object_id = OBJECT_ID(N'[${table.replace(".", "].[")}]') AND is_tracked_by_cdc = 1)`,
      ].join(" "),
      "include.schema.changes": "false",
      "schema.history.internal.kafka.topic": `${erpTopic(stream)}.history`,
      "schema.history.internal.store.only.captured.tables.ddl": "true",
    },
  };
  return {
    ...withBoundedColumns(byEngine[engine]),
    "topic.prefix": name,
    // Should it be there before erp-ingest, the broker's defaults must not shape the topic.
    "topic.creation.default.partitions": "1",
    "topic.creation.default.replication.factor": "-1",
    "topic.creation.default.cleanup.policy": "delete",
    "topic.creation.default.compression.type": "producer",
    "topic.creation.default.retention.ms": String(ERP_RETENTION_DAYS * 86_400_000),
    "message.key.columns": `${pattern}:${columns.key.join(",")}`,
    "snapshot.mode": "when_needed",
    // By default truncates are skipped.
    "skipped.operations": "none",
    "tombstones.on.delete": "false",
    "decimal.handling.mode": "string",
    "binary.handling.mode": "hex",
    "heartbeat.interval.ms": "5000",
    "poll.interval.ms": "100",
    // Where snapshots begin and transactions end travels in order with the rows, on the one topic.
    "provide.transaction.metadata": "true",
    "notification.enabled.channels": "sink",
    "notification.sink.topic.name": erpTopic(stream),
    transforms: "route",
    "transforms.route.type": "org.apache.kafka.connect.transforms.RegexRouter",
    "transforms.route.regex": ".*",
    "transforms.route.replacement": erpTopic(stream),
    "key.converter": "org.apache.kafka.connect.json.JsonConverter",
    "key.converter.schemas.enable": "false",
    "value.converter": "org.apache.kafka.connect.json.JsonConverter",
    "value.converter.schemas.enable": "false",
  };
}
