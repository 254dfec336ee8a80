# A gauge's case has two replicas, whose sum would pass the threshold where that is above zero. They report a healthy
# figure, then a bad one, and then die before the alert is due.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - { series: 'shelfsync_ready{component="cdc-bridge", instance="a"}', values: 1+0x70 }
      - { series: 'shelfsync_ready{component="price-sync", instance="a"}', values: 1+0x70 }
      - { series: 'shelfsync_ready{component="listing-sync", instance="a"}', values: 1+0x70 }
      - { series: 'shelfsync_ready{component="order-ingest", instance="a"}', values: 1+0x70 }
      - { series: 'shelfsync_ready{component="price-sync", instance="b"}', values: 0+0x70 }
      - { series: 'shelfsync_ready{component="api"}', values: 0+0x70 }
      - { series: 'shelfsync_ready{component="stock-sync"}', values: 1 1 stale }
      - { series: 'shelfsync_ready{component="erp-ingest"}', values: 1 1 stale }
    alert_rule_test:
      - { eval_time: 2m, alertname: ShelfsyncServiceDown }
      - eval_time: 10m
        alertname: ShelfsyncServiceDown
        exp_alerts:
          - exp_labels: { severity: critical, component: api }
            exp_annotations:
              summary: "No replica of api is ready"
          - exp_labels: { severity: critical, component: stock-sync }
            exp_annotations:
              summary: "No replica of stock-sync is ready"
          - exp_labels: { severity: critical, component: erp-ingest }
            exp_annotations:
              summary: "No replica of erp-ingest is ready"
          - exp_labels: { severity: critical, component: reconciler }
            exp_annotations:
              summary: "No replica of reconciler is ready"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_ready{component="stock-sync"}', values: 1+0x70 }
      - { series: 'shelfsync_ready{component="price-sync"}', values: 1+0x70 }
      - { series: 'shelfsync_dirty_targets{kind="stock"}', values: 0 0 stale }
      - { series: 'shelfsync_dirty_targets{kind="price"}', values: 0+0x70 }
    alert_rule_test:
      - { eval_time: 2m, alertname: ShelfsyncMetricsMissing }
      - eval_time: 10m
        alertname: ShelfsyncMetricsMissing
        exp_alerts:
          - exp_labels: { severity: critical, component: stock-sync }
            exp_annotations:
              summary: "stock-sync runs but cannot read its gauges, so other alerts are blind"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_api_request_seconds_count{status="200"}', values: 0+100x70 }
      - { series: 'shelfsync_api_request_seconds_count{status="500"}', values: 0+1x20 40+20x50 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ShelfsyncApiErrors }
      - eval_time: 40m
        alertname: ShelfsyncApiErrors
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Over 5% of API requests fail"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_connector_running{instance="a", connector="shelfsync_catalog"}',
          values: 1+0x5 0+0x1 stale,
        }
      - {
          series: 'shelfsync_connector_running{instance="b", connector="shelfsync_catalog"}',
          values: 1+0x5 0+0x1 stale,
        }
    alert_rule_test:
      - { eval_time: 5m, alertname: ShelfsyncConnectorDown }
      - eval_time: 10m
        alertname: ShelfsyncConnectorDown
        exp_alerts:
          - exp_labels: { severity: critical, connector: shelfsync_catalog }
            exp_annotations:
              summary: "The connector shelfsync_catalog is not running"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_slot_active{instance="a", slot="shelfsync_catalog"}', values: 1+0x7 0+0x2 stale }
      - { series: 'shelfsync_slot_active{instance="b", slot="shelfsync_catalog"}', values: 1+0x7 0+0x2 stale }
    alert_rule_test:
      - { eval_time: 7m, alertname: ShelfsyncSlotInactive }
      - eval_time: 14m
        alertname: ShelfsyncSlotInactive
        exp_alerts:
          - exp_labels: { severity: critical, slot: shelfsync_catalog }
            exp_annotations:
              summary: "Nothing reads the replication slot shelfsync_catalog"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_slot_heartbeat_seconds{instance="a", slot="shelfsync_catalog"}',
          values: 100+0x5 200+0x1 stale,
        }
      - {
          series: 'shelfsync_slot_heartbeat_seconds{instance="b", slot="shelfsync_catalog"}',
          values: 100+0x5 200+0x1 stale,
        }
    alert_rule_test:
      - { eval_time: 5m, alertname: ShelfsyncConnectorSilent }
      - eval_time: 10m
        alertname: ShelfsyncConnectorSilent
        exp_alerts:
          - exp_labels: { severity: critical, slot: shelfsync_catalog }
            exp_annotations:
              summary: "The connector of shelfsync_catalog writes no heartbeats"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_slot_retained_bytes{instance="a", slot="shelfsync_events"}',
          values: 1500000000+0x12 3000000000+0x5 stale,
        }
      - {
          series: 'shelfsync_slot_retained_bytes{instance="b", slot="shelfsync_events"}',
          values: 1500000000+0x12 3000000000+0x5 stale,
        }
    alert_rule_test:
      - { eval_time: 12m, alertname: ShelfsyncSlotBehind }
      - eval_time: 24m
        alertname: ShelfsyncSlotBehind
        exp_alerts:
          - exp_labels: { severity: warning, slot: shelfsync_events }
            exp_annotations:
              summary: "Postgres keeps over 2 GB of WAL for shelfsync_events"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_consumer_lag_records{instance="a", group="shelfsync.stock-sync"}',
          values: 9000+0x12 20000+0x5 stale,
        }
      - {
          series: 'shelfsync_consumer_lag_records{instance="b", group="shelfsync.stock-sync"}',
          values: 9000+0x12 20000+0x5 stale,
        }
    alert_rule_test:
      - { eval_time: 12m, alertname: ShelfsyncConsumerBehind }
      - eval_time: 24m
        alertname: ShelfsyncConsumerBehind
        exp_alerts:
          - exp_labels: { severity: warning, group: shelfsync.stock-sync }
            exp_annotations:
              summary: "shelfsync.stock-sync is over 10,000 records behind"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_consumer_failures_total{group="failing"}', values: 0+20x70 }
      - { series: 'shelfsync_consumer_lag_records{group="idle"}', values: 3+0x70 }
      - { series: 'shelfsync_consumed_records_total{group="idle"}', values: 50+0x70 }
      - { series: 'shelfsync_consumer_lag_records{group="busy"}', values: 3+0x70 }
      - { series: 'shelfsync_consumed_records_total{group="busy"}', values: 0+9x70 }
      - { series: 'shelfsync_consumer_failures_total{group="busy"}', values: 0 0 4+0x68 }
    alert_rule_test:
      - { eval_time: 2m, alertname: ShelfsyncConsumerStuck }
      - eval_time: 10m
        alertname: ShelfsyncConsumerStuck
        exp_alerts:
          - exp_labels: { severity: critical, group: failing }
            exp_annotations:
              summary: "failing has records that it does not get through"
          - exp_labels: { severity: critical, group: idle }
            exp_annotations:
              summary: "idle has records that it does not get through"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_oldest_wakeup_seconds{instance="a"}', values: 800+0x12 1000+0x5 stale }
      - { series: 'shelfsync_oldest_wakeup_seconds{instance="b"}', values: 800+0x12 1000+0x5 stale }
    alert_rule_test:
      - { eval_time: 12m, alertname: ShelfsyncWakeupsLate }
      - eval_time: 24m
        alertname: ShelfsyncWakeupsLate
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Bulk changes have waited over 15 minutes for the bridge"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_set_aside_records{instance="a"}', values: 0+0x3 1+0x1 stale }
      - { series: 'shelfsync_set_aside_records{instance="b"}', values: 0+0x3 1+0x1 stale }
    alert_rule_test:
      - { eval_time: 3m, alertname: ShelfsyncRecordsSetAside }
      - eval_time: 6m
        alertname: ShelfsyncRecordsSetAside
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Kafka records could not be decoded"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_oldest_sell_out_seconds{instance="a", marketplace="ozon"}',
          values: 250+0x4 400+0x1 stale,
        }
      - {
          series: 'shelfsync_oldest_sell_out_seconds{instance="b", marketplace="ozon"}',
          values: 250+0x4 400+0x1 stale,
        }
    alert_rule_test:
      - { eval_time: 4m, alertname: ShelfsyncSellOutLate }
      - eval_time: 8m
        alertname: ShelfsyncSellOutLate
        exp_alerts:
          - exp_labels: { severity: critical, marketplace: ozon }
            exp_annotations:
              summary: "Sold-out goods have stayed on sale on ozon for over 5 minutes"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_oldest_dirty_seconds{instance="a", marketplace="ozon", kind="stock", state="waiting"}',
          values: 1700+0x7 2000+0x2 stale,
        }
      - {
          series: 'shelfsync_oldest_dirty_seconds{instance="b", marketplace="ozon", kind="stock", state="waiting"}',
          values: 1700+0x7 2000+0x2 stale,
        }
      - {
          series: 'shelfsync_oldest_dirty_seconds{kind="stock", state="held", marketplace="bol"}',
          values: 90000+0x18,
        }
    alert_rule_test:
      - { eval_time: 7m, alertname: ShelfsyncStockStale }
      - eval_time: 14m
        alertname: ShelfsyncStockStale
        exp_alerts:
          - exp_labels: { severity: critical, marketplace: ozon }
            exp_annotations:
              summary: "Stock on ozon is over 30 minutes behind"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_oldest_dirty_seconds{instance="a", marketplace="ozon", kind="price", state="waiting"}',
          values: 7000+0x17 8000+0x7 stale,
        }
      - {
          series: 'shelfsync_oldest_dirty_seconds{instance="b", marketplace="ozon", kind="price", state="waiting"}',
          values: 7000+0x17 8000+0x7 stale,
        }
    alert_rule_test:
      - { eval_time: 17m, alertname: ShelfsyncWritesStale }
      - eval_time: 34m
        alertname: ShelfsyncWritesStale
        exp_alerts:
          - exp_labels: { severity: warning, marketplace: ozon, kind: price }
            exp_annotations:
              summary: "A price write to ozon has waited over 2 hours"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_order_lag_seconds{marketplace="ozon"}', values: 10+0x9 400+0x2 stale }
      - { series: 'shelfsync_order_lag_seconds{marketplace="amazon"}', values: 400+0x9 1000+0x60 }
      - { series: 'shelfsync_order_lag_limit_seconds{marketplace="ozon"}', values: 300+0x12 stale }
      - { series: 'shelfsync_order_lag_limit_seconds{marketplace="amazon"}', values: 900+0x70 }
    alert_rule_test:
      - { eval_time: 9m, alertname: ShelfsyncOrdersLate }
      - eval_time: 16m
        alertname: ShelfsyncOrdersLate
        exp_alerts:
          - exp_labels: { severity: critical, marketplace: ozon }
            exp_annotations:
              summary: "Orders from ozon are not coming in"
          - exp_labels: { severity: critical, marketplace: amazon }
            exp_annotations:
              summary: "Orders from amazon are not coming in"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_vendor_requests_total{marketplace="ozon", status="200"}', values: 0+100x70 }
      - {
          series: 'shelfsync_vendor_requests_total{marketplace="ozon", status="none"}',
          values: 0+10x20 300+100x50,
        }
    alert_rule_test:
      - { eval_time: 20m, alertname: ShelfsyncMarketplaceFailing }
      - eval_time: 40m
        alertname: ShelfsyncMarketplaceFailing
        exp_alerts:
          - exp_labels: { severity: warning, marketplace: ozon }
            exp_annotations:
              summary: "Over 20% of calls to ozon fail or time out"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_vendor_requests_total{marketplace="ozon", status="200"}', values: 0+100x70 }
      - {
          series: 'shelfsync_vendor_requests_total{marketplace="ozon", status="429"}',
          values: 0+1x20 40+20x50,
        }
    alert_rule_test:
      - { eval_time: 20m, alertname: ShelfsyncThrottled }
      - eval_time: 45m
        alertname: ShelfsyncThrottled
        exp_alerts:
          - exp_labels: { severity: warning, marketplace: ozon }
            exp_annotations:
              summary: "ozon throttles over 5% of calls"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_budget_used_ratio{instance="a", marketplace="amazon", limit="application-patch"}',
          values: 0.8+0x62 0.95+0x30 stale,
        }
      - {
          series: 'shelfsync_budget_used_ratio{instance="b", marketplace="amazon", limit="application-patch"}',
          values: 0.8+0x62 0.95+0x30 stale,
        }
      - { series: 'shelfsync_budget_used_ratio{marketplace="amazon", limit="orders"}', values: 1+0x128 }
    alert_rule_test:
      - { eval_time: 62m, alertname: ShelfsyncBudgetExhausted }
      - eval_time: 124m
        alertname: ShelfsyncBudgetExhausted
        exp_alerts:
          - exp_labels: { severity: info, marketplace: amazon, limit: application-patch }
            exp_annotations:
              summary: "All sellers together fill the limit application-patch of amazon"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_delivered_items_total{marketplace="ozon", action="set-stock", status="confirmed"}',
          values: 0+100x70,
        }
      - {
          series: 'shelfsync_delivered_items_total{marketplace="ozon", action="set-stock", status="rejected"}',
          values: 0+10x30 400+100x40,
        }
    alert_rule_test:
      - { eval_time: 30m, alertname: ShelfsyncRejectionsHigh }
      - eval_time: 55m
        alertname: ShelfsyncRejectionsHigh
        exp_alerts:
          - exp_labels: { severity: warning, marketplace: ozon, action: set-stock }
            exp_annotations:
              summary: "ozon rejects over a fifth of set-stock writes"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_reconciler_findings_total{marketplace="ozon", action="check-stock", status="drift", cause="edited-outside"}',
          values: 0+1x30 300+0x40,
        }
    alert_rule_test:
      - { eval_time: 30m, alertname: ShelfsyncDriftHigh }
      - eval_time: 50m
        alertname: ShelfsyncDriftHigh
        exp_alerts:
          - exp_labels: { severity: warning, marketplace: ozon }
            exp_annotations:
              summary: "Over 100 targets drifted on ozon in an hour"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_reconciler_findings_total{marketplace="ozon", status="drift", cause="lost-event"}',
          values: 0+0x10 1+0x60,
        }
    alert_rule_test:
      - { eval_time: 10m, alertname: ShelfsyncEventsLost }
      - eval_time: 15m
        alertname: ShelfsyncEventsLost
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Changes were lost between the catalog and the ledger"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_oversold_units{instance="a"}', values: 0+0x4 2+0x1 stale }
      - { series: 'shelfsync_oversold_units{instance="b"}', values: 0+0x4 2+0x1 stale }
    alert_rule_test:
      - { eval_time: 4m, alertname: ShelfsyncOversold }
      - eval_time: 8m
        alertname: ShelfsyncOversold
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "More was sold than there is in stock"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_broken_accounts{instance="a", marketplace="ozon"}', values: 0+0x12 1+0x5 stale }
      - { series: 'shelfsync_broken_accounts{instance="b", marketplace="ozon"}', values: 0+0x12 1+0x5 stale }
    alert_rule_test:
      - { eval_time: 12m, alertname: ShelfsyncAccountBroken }
      - eval_time: 19m
        alertname: ShelfsyncAccountBroken
        exp_alerts:
          - exp_labels: { severity: critical, marketplace: ozon }
            exp_annotations:
              summary: "An account on ozon needs a person"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_controlled_accounts{instance="a", action="stop"}', values: 0+0x62 3+0x30 stale }
      - { series: 'shelfsync_controlled_accounts{instance="b", action="stop"}', values: 0+0x62 3+0x30 stale }
      - { series: 'shelfsync_controlled_accounts{action="off-sale"}', values: 1+0x128 }
    alert_rule_test:
      - { eval_time: 62m, alertname: ShelfsyncWritesStopped }
      - eval_time: 124m
        alertname: ShelfsyncWritesStopped
        exp_alerts:
          - exp_labels: { severity: warning, action: stop }
            exp_annotations:
              summary: "Accounts have been under stop for an hour, with their stock on sale"

  - interval: 1m
    input_series:
      - {
          series: 'shelfsync_failing_targets{instance="a", marketplace="ozon", kind="stock"}',
          values: 0+0x32 4+0x15 stale,
        }
      - {
          series: 'shelfsync_failing_targets{instance="b", marketplace="ozon", kind="stock"}',
          values: 0+0x32 4+0x15 stale,
        }
    alert_rule_test:
      - { eval_time: 32m, alertname: ShelfsyncTargetsFailing }
      - eval_time: 64m
        alertname: ShelfsyncTargetsFailing
        exp_alerts:
          - exp_labels: { severity: warning, marketplace: ozon, kind: stock }
            exp_annotations:
              summary: "Some stock writes to ozon keep failing"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_held_zeros{instance="a", marketplace="ozon"}', values: 0+0x4 16+0x1 stale }
      - { series: 'shelfsync_held_zeros{instance="a", marketplace="bol"}', values: 0+0x10 }
    alert_rule_test:
      - { eval_time: 6m, alertname: ShelfsyncZerosHeld }
      - eval_time: 8m
        alertname: ShelfsyncZerosHeld
        exp_alerts:
          - exp_labels: { severity: critical, marketplace: ozon }
            exp_annotations:
              summary: "The breaker holds zeros, so goods that may be gone are on sale on ozon"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_held_targets{instance="a", kind="price"}', values: 0+0x32 4+0x15 stale }
      - { series: 'shelfsync_held_targets{instance="b", kind="price"}', values: 0+0x32 4+0x15 stale }
    alert_rule_test:
      - { eval_time: 32m, alertname: ShelfsyncTargetsHeld }
      - eval_time: 64m
        alertname: ShelfsyncTargetsHeld
        exp_alerts:
          - exp_labels: { severity: warning, kind: price }
            exp_annotations:
              summary: "Some price writes are held for a person"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_contested_targets{instance="a"}', values: 0+0x32 1+0x15 stale }
      - { series: 'shelfsync_contested_targets{instance="b"}', values: 0+0x32 1+0x15 stale }
    alert_rule_test:
      - { eval_time: 32m, alertname: ShelfsyncAnotherWriter }
      - eval_time: 64m
        alertname: ShelfsyncAnotherWriter
        exp_alerts:
          - exp_labels: { severity: info }
            exp_annotations:
              summary: "Something else keeps writing to live targets"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_parked_lines{instance="a"}', values: 0+0x17 1+0x7 stale }
      - { series: 'shelfsync_parked_lines{instance="b"}', values: 0+0x17 1+0x7 stale }
    alert_rule_test:
      - { eval_time: 17m, alertname: ShelfsyncOrdersParked }
      - eval_time: 34m
        alertname: ShelfsyncOrdersParked
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Order lines reserve no stock"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_overdue_reservations{instance="a"}', values: 0+0x32 1+0x15 stale }
      - { series: 'shelfsync_overdue_reservations{instance="b"}', values: 0+0x32 1+0x15 stale }
    alert_rule_test:
      - { eval_time: 32m, alertname: ShelfsyncReservationsOverdue }
      - eval_time: 64m
        alertname: ShelfsyncReservationsOverdue
        exp_alerts:
          - exp_labels: { severity: info }
            exp_annotations:
              summary: "Overdue reservations keep stock off sale"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_overdue_imports{instance="a"}', values: 0+0x17 1+0x7 stale }
      - { series: 'shelfsync_overdue_imports{instance="b"}', values: 0+0x17 1+0x7 stale }
    alert_rule_test:
      - { eval_time: 17m, alertname: ShelfsyncImportOverdue }
      - eval_time: 34m
        alertname: ShelfsyncImportOverdue
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "A seller's regular file has not come"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_failing_webhooks{instance="a"}', values: 0+0x32 1+0x15 stale }
      - { series: 'shelfsync_failing_webhooks{instance="b"}', values: 0+0x32 1+0x15 stale }
    alert_rule_test:
      - { eval_time: 32m, alertname: ShelfsyncWebhookFailing }
      - eval_time: 64m
        alertname: ShelfsyncWebhookFailing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "A seller's webhook keeps failing"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_erp_failing_sources{instance="a"}', values: 0+0x12 1+0x5 stale }
      - { series: 'shelfsync_erp_failing_sources{instance="b"}', values: 0+0x12 1+0x5 stale }
    alert_rule_test:
      - { eval_time: 12m, alertname: ShelfsyncErpSourceFailing }
      - eval_time: 24m
        alertname: ShelfsyncErpSourceFailing
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Stock no longer follows a seller's database"

  - interval: 1m
    input_series:
      - { series: 'shelfsync_erp_refused_rows{instance="a"}', values: 0+0x17 1+0x7 stale }
      - { series: 'shelfsync_erp_refused_rows{instance="b"}', values: 0+0x17 1+0x7 stale }
    alert_rule_test:
      - { eval_time: 17m, alertname: ShelfsyncErpRowsRefused }
      - eval_time: 34m
        alertname: ShelfsyncErpRowsRefused
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Rows of a seller's database cannot be used"
