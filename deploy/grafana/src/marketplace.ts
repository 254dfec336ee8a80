import { QueryVariableBuilder, VariableRefresh } from "@grafana/grafana-foundation-sdk/dashboard";

import { board, DATASOURCE, graph, quantile, ranking, rate, row } from "./panels.ts";

const CHOSEN = 'marketplace="$marketplace"';

export const marketplace = board("marketplace", "Writes, requests, orders and drift on one marketplace.")
  .withVariable(
    new QueryVariableBuilder("marketplace")
      .label("Marketplace")
      .datasource(DATASOURCE)
      .query("label_values(shelfsync_dirty_targets, marketplace)")
      .refresh(VariableRefresh.OnDashboardLoad),
  )
  .withRow(row("Writes"))
  .withPanel(
    graph(
      {
        title: "Commit to confirmed, p50",
        description: "From the change in the catalog.",
        unit: "s",
        query: quantile(0.5, `shelfsync_delivery_seconds_bucket{${CHOSEN}}`, "kind"),
      },
      "kind",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Commit to confirmed, p99",
        description: "From the change in the catalog.",
        unit: "s",
        query: quantile(0.99, `shelfsync_delivery_seconds_bucket{${CHOSEN}}`, "kind"),
      },
      "kind",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Outcomes",
        description: "Items, by verdict.",
        unit: "ops",
        query: rate(`shelfsync_delivered_items_total{${CHOSEN}}`, "action, status"),
      },
      "action",
      "status",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Dirty targets",
        description: "Live, and owed a write.",
        unit: "short",
        query: `max by (kind) (shelfsync_dirty_targets{${CHOSEN}})`,
      },
      "kind",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Oldest dirty target",
        description: "By why it is dirty.",
        unit: "s",
        query: `max by (state) (shelfsync_oldest_dirty_seconds{${CHOSEN}})`,
      },
      "state",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Failing targets",
        description: "Their last write was rejected or lost.",
        unit: "short",
        query: `max by (kind) (shelfsync_failing_targets{${CHOSEN}})`,
      },
      "kind",
    ),
  )
  .withPanel(
    ranking({
      title: "What is rejected",
      description: "Those of the platform's ten commonest codes that are this marketplace's.",
      unit: "short",
      query: `max by (kind, code) (shelfsync_rejected_targets{${CHOSEN}})`,
    }),
  )
  .withPanel(
    ranking({
      title: "Who is behind",
      description: "Those of the platform's worst accounts that are on this marketplace.",
      unit: "s",
      query: `max by (tenant, account, kind, state) (shelfsync_worst_oldest_dirty_seconds{${CHOSEN}})`,
    }),
  )
  .withRow(row("Requests"))
  .withPanel(
    graph(
      {
        title: "By HTTP status",
        description: "`none` is a timeout, a network error, or a request that never left.",
        unit: "reqps",
        query: rate(`shelfsync_vendor_requests_total{${CHOSEN}}`, "status"),
      },
      "status",
    ),
  )
  .withPanel(
    graph(
      {
        title: "By purpose",
        description: "Orders are served first, and read-back last.",
        unit: "reqps",
        query: rate(`shelfsync_vendor_requests_total{${CHOSEN}}`, "purpose"),
      },
      "purpose",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Budget used",
        description: "Each limit's busiest account.",
        unit: "percentunit",
        query: `max by (limit) (shelfsync_budget_used_ratio{${CHOSEN}})`,
      },
      "limit",
    ),
  )
  .withRow(row("Orders and drift"))
  .withPanel(
    graph({
      title: "Order lag",
      description: "How far back orders may be unread. Empty for a marketplace that takes no orders.",
      unit: "s",
      query: `max(shelfsync_order_lag_seconds{${CHOSEN}})`,
    }),
  )
  .withPanel(
    graph(
      {
        title: "Order events",
        description: "What happened to orders.",
        unit: "ops",
        query: rate(`shelfsync_order_events_total{${CHOSEN}}`, "type"),
      },
      "type",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Findings in the last hour",
        description: "What the reconciler found.",
        unit: "short",
        query: `sum by (status, cause) (increase(shelfsync_reconciler_findings_total{${CHOSEN}}[1h]))`,
      },
      "status",
      "cause",
    ),
  );
