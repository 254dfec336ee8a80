import { board, figure, graph, quantile, ranking, rate, row } from "./panels.ts";

export const overview = board("overview", "Is every marketplace true, and which sellers are worst off?")
  .withRow(row("Now"))
  .withPanel(
    figure(
      {
        title: "Oldest sell-out",
        description:
          "A zero that a marketplace has yet to confirm. Until it does, goods that are gone are on sale.",
        unit: "s",
        query: "max(shelfsync_oldest_sell_out_seconds)",
      },
      300,
    ),
  )
  .withPanel(
    figure(
      {
        title: "Oldest stock write",
        description: "Leaves out what is held, rejected or blocked.",
        unit: "s",
        query: 'max(shelfsync_oldest_dirty_seconds{kind="stock", state="waiting"})',
      },
      900,
    ),
  )
  .withPanel(
    figure(
      {
        title: "Order lag",
        description: "How far back orders may be unread, on the working account that is furthest behind.",
        unit: "s",
        query: "max(shelfsync_order_lag_seconds)",
      },
      900,
    ),
  )
  .withPanel(
    figure(
      {
        title: "Oversold units",
        description: "Sold beyond the stock, and not yet shipped or cancelled.",
        unit: "short",
        query: "max(shelfsync_oversold_units)",
      },
      1,
    ),
  )
  .withPanel(
    figure(
      {
        title: "Broken accounts",
        description: "They need a person, as with a revoked key.",
        unit: "short",
        query: "sum(max by (marketplace) (shelfsync_broken_accounts))",
      },
      1,
    ),
  )
  .withPanel(
    figure(
      {
        title: "Accounts stopped",
        description: "Under the kill switch.",
        unit: "short",
        query: 'max(shelfsync_controlled_accounts{action="stop"})',
      },
      1,
    ),
  )
  .withRow(row("Marketplaces"))
  .withPanel(
    graph(
      {
        title: "Stock: commit to confirmed, p99",
        description: "Of the writes that were confirmed. One that is stuck shows in the next panel.",
        unit: "s",
        query: quantile(0.99, 'shelfsync_delivery_seconds_bucket{kind="stock"}', "marketplace"),
      },
      "marketplace",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Oldest waiting write",
        description: "Stock, price or content.",
        unit: "s",
        query: 'max by (marketplace) (shelfsync_oldest_dirty_seconds{state="waiting"})',
      },
      "marketplace",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Order lag",
        description: "A marketplace that lists orders late stays a few minutes behind.",
        unit: "s",
        query: "max by (marketplace) (shelfsync_order_lag_seconds)",
      },
      "marketplace",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Budget used",
        description: "The fullest limit of the busiest account.",
        unit: "percentunit",
        query: "max by (marketplace) (shelfsync_budget_used_ratio)",
      },
      "marketplace",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Rejections",
        description: "Items that the marketplace refused.",
        unit: "ops",
        query: rate('shelfsync_delivered_items_total{status="rejected"}', "marketplace"),
      },
      "marketplace",
    ),
  )
  .withPanel(
    graph(
      {
        title: "Drift in the last hour",
        description: "Targets that the reconciler found to differ.",
        unit: "short",
        query: 'sum by (marketplace) (increase(shelfsync_reconciler_findings_total{status="drift"}[1h]))',
      },
      "marketplace",
    ),
  )
  .withRow(row("Waiting for a person"))
  .withPanel(
    graph(
      {
        title: "Held targets",
        description: "See `shelfsync holds`.",
        unit: "short",
        query: "sum by (kind) (max by (kind, marketplace) (shelfsync_held_targets))",
      },
      "kind",
    ),
  )
  .withPanel(
    graph({
      title: "Parked order lines",
      description: "They reserve nothing until their offer is linked and their location mapped.",
      unit: "short",
      query: "max(shelfsync_parked_lines)",
    }),
  )
  .withPanel(
    graph({
      title: "Contested targets",
      description: "Something else keeps writing to them.",
      unit: "short",
      query: "max(shelfsync_contested_targets)",
    }),
  )
  .withRow(row("Worst sellers"))
  .withPanel(
    ranking({
      title: "Oldest dirty target",
      description: "The ten oldest in each state.",
      unit: "s",
      query:
        "topk by (state) (10, max by (tenant, account, kind, state) (shelfsync_worst_oldest_dirty_seconds))",
    }),
  )
  .withPanel(
    ranking({
      title: "Failing targets",
      description: "Their last write was rejected or lost.",
      unit: "short",
      query: "topk(10, max by (tenant, account, kind) (shelfsync_worst_failing_targets))",
    }),
  )
  .withPanel(
    ranking({
      title: "Order lag",
      description: "Broken accounts included.",
      unit: "s",
      query: "topk(10, max by (tenant, account) (shelfsync_worst_order_lag_seconds))",
    }),
  )
  .withPanel(
    ranking({
      title: "Budget used",
      description: "Each account's fullest limit.",
      unit: "percentunit",
      query: "topk(10, max by (tenant, account, limit) (shelfsync_worst_budget_used_ratio))",
    }),
  );
