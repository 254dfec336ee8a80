import { board, graph, quantile, rate, row } from "./panels.ts";

export const pipeline = board(
  "pipeline",
  "The way from a commit in Postgres to the ledger, and the services themselves.",
)
  .withRow(row("Debezium"))
  .withPanel(
    graph(
      {
        title: "Connector running",
        description: "As Kafka Connect tells it.",
        unit: "short",
        query: "max by (connector) (shelfsync_connector_running)",
      },
      "connector",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Slot active",
        description: "0 if the slot is missing or nothing reads it.",
        unit: "short",
        query: "max by (slot) (shelfsync_slot_active)",
      },
      "slot",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Since the last heartbeat",
        description: "A connector writes one every ten seconds.",
        unit: "s",
        query: "max by (slot) (shelfsync_slot_heartbeat_seconds)",
      },
      "slot",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Slot lag",
        description: "WAL that the connector has yet to confirm.",
        unit: "bytes",
        query: "max by (slot) (shelfsync_slot_lag_bytes)",
      },
      "slot",
    ),
  )
  .withPanel(
    graph(
      {
        title: "WAL kept for the slot",
        description: "This is what can fill the database's disk.",
        unit: "bytes",
        query: "max by (slot) (shelfsync_slot_retained_bytes)",
      },
      "slot",
    ),
  )
  .withPanel(
    graph({
      title: "Oldest wakeup",
      description: "Bulk changes and rule changes wait here while the bridge serves each tenant fairly.",
      unit: "s",
      query: "max(shelfsync_oldest_wakeup_seconds)",
    }),
  )
  .withRow(row("Kafka"))
  .withPanel(
    graph(
      {
        title: "Consumer lag",
        description: "Records not yet committed.",
        unit: "short",
        query: "max by (group) (shelfsync_consumer_lag_records)",
      },
      "group",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Records consumed",
        description: "Handled and committed.",
        unit: "ops",
        query: rate("shelfsync_consumed_records_total", "group"),
      },
      "group",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Failed batches",
        description: "A batch is tried until it works, and its partition waits.",
        unit: "ops",
        query: rate("shelfsync_consumer_failures_total", "group"),
      },
      "group",
    ),
  )
  .withPanel(
    graph({
      title: "SKUs bridged",
      description: "SKUs whose state the bridge published.",
      unit: "ops",
      query: "sum(rate(shelfsync_bridged_skus_total[$__rate_interval]))",
    }),
  )
  .withPanel(
    graph({
      title: "Records set aside",
      description: "They could not be decoded.",
      unit: "short",
      query: "max(shelfsync_set_aside_records)",
    }),
  )
  .withPanel(
    graph(
      {
        title: "Orders: placed to stored, p99",
        description: "For this long a sold unit is still on sale elsewhere.",
        unit: "s",
        query: quantile(0.99, "shelfsync_order_delay_seconds_bucket", "marketplace"),
      },
      "marketplace",
    ),
  )
  .withRow(row("Services"))
  .withPanel(
    graph(
      {
        title: "Ready replicas",
        description: "Those that answer /readyz.",
        unit: "short",
        query: "sum by (component) (shelfsync_ready)",
      },
      "component",
    ),
  )
  .withPanel(
    graph(
      {
        title: "API requests",
        description: "By HTTP status.",
        unit: "reqps",
        query: rate("shelfsync_api_request_seconds_count", "status"),
      },
      "status",
    ),
  )
  .withPanel(
    graph(
      {
        title: "API latency, p99",
        description: "By method.",
        unit: "s",
        query: quantile(0.99, "shelfsync_api_request_seconds_bucket", "method"),
      },
      "method",
    ),
  );
