# Every replica reports a gauge for the whole platform, so rules take the `max` over replicas. While none reports it, they go
# by its last value for an hour: a service that dies must not resolve its own alerts.
groups:
  - name: shelfsync-services
    rules:
      - alert: ShelfsyncServiceDown
        expr: |
          max by (component) (shelfsync_ready) == 0
          or (max by (component) (last_over_time(shelfsync_ready[1d])) unless max by (component) (shelfsync_ready))
          or absent(shelfsync_ready{component="cdc-bridge"})
          or absent(shelfsync_ready{component="stock-sync"})
          or absent(shelfsync_ready{component="price-sync"})
          or absent(shelfsync_ready{component="listing-sync"})
          or absent(shelfsync_ready{component="order-ingest"})
          or absent(shelfsync_ready{component="reconciler"})
          or absent(shelfsync_ready{component="api"})
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "No replica of {{ $labels.component }} is ready"
          runbook: docs/runbook.md#shelfsyncservicedown

      - alert: ShelfsyncMetricsMissing
        expr: |
          count by (component) (
            (shelfsync_ready{component="cdc-bridge"} unless on () shelfsync_slot_active)
            or (shelfsync_ready{component="cdc-bridge"} unless on () shelfsync_connector_running)
            or (shelfsync_ready{component="cdc-bridge"} unless on () shelfsync_consumer_lag_records{group="shelfsync.cdc-bridge"})
            or (shelfsync_ready{component="stock-sync"} unless on () shelfsync_dirty_targets{kind="stock"})
            or (shelfsync_ready{component="price-sync"} unless on () shelfsync_dirty_targets{kind="price"})
            or (shelfsync_ready{component="listing-sync"} unless on () shelfsync_dirty_targets{kind="content"})
            or (shelfsync_ready{component="order-ingest"} unless on () shelfsync_order_lag_seconds)
            or (shelfsync_ready{component="order-ingest"} unless on () shelfsync_oversold_units)
            or (shelfsync_ready{component="reconciler"} unless on () shelfsync_broken_accounts)
            or (shelfsync_ready{component="api"} unless on () shelfsync_failing_webhooks)
          )
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.component }} runs but cannot read its gauges, so other alerts are blind"
          runbook: docs/runbook.md#shelfsyncmetricsmissing

      - alert: ShelfsyncApiErrors
        expr: |
          sum(rate(shelfsync_api_request_seconds_count{status=~"5.."}[5m]))
          / sum(rate(shelfsync_api_request_seconds_count[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of API requests fail"
          runbook: docs/runbook.md#shelfsyncapierrors

  - name: shelfsync-pipeline
    rules:
      - alert: ShelfsyncConnectorDown
        expr: |
          (
            max by (connector) (shelfsync_connector_running)
            or max by (connector) (last_over_time(shelfsync_connector_running[1h]))
          ) == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "The connector {{ $labels.connector }} is not running"
          runbook: docs/runbook.md#shelfsyncconnectordown

      - alert: ShelfsyncSlotInactive
        expr: |
          (
            max by (slot) (shelfsync_slot_active)
            or max by (slot) (last_over_time(shelfsync_slot_active[1h]))
          ) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Nothing reads the replication slot {{ $labels.slot }}"
          runbook: docs/runbook.md#shelfsyncslotinactive

      - alert: ShelfsyncConnectorSilent
        expr: |
          (
            max by (slot) (shelfsync_slot_heartbeat_seconds)
            or max by (slot) (last_over_time(shelfsync_slot_heartbeat_seconds[1h]))
          ) > 120
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "The connector of {{ $labels.slot }} writes no heartbeats"
          runbook: docs/runbook.md#shelfsyncconnectorsilent

      - alert: ShelfsyncSlotBehind
        expr: |
          (
            max by (slot) (shelfsync_slot_retained_bytes)
            or max by (slot) (last_over_time(shelfsync_slot_retained_bytes[1h]))
          ) > 2e9
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Postgres keeps over 2 GB of WAL for {{ $labels.slot }}"
          runbook: docs/runbook.md#shelfsyncslotbehind

      - alert: ShelfsyncConsumerBehind
        expr: |
          (
            max by (group) (shelfsync_consumer_lag_records)
            or max by (group) (last_over_time(shelfsync_consumer_lag_records[1h]))
          ) > 10000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.group }} is over 10,000 records behind"
          runbook: docs/runbook.md#shelfsyncconsumerbehind

      - alert: ShelfsyncConsumerStuck
        expr: |
          sum by (group) (rate(shelfsync_consumer_failures_total[2m])) > 0
          or (max by (group) (shelfsync_consumer_lag_records) > 0
            unless sum by (group) (rate(shelfsync_consumed_records_total[2m])) > 0)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.group }} has records that it does not get through"
          runbook: docs/runbook.md#shelfsyncconsumerstuck

      - alert: ShelfsyncWakeupsLate
        expr: |
          (
            max(shelfsync_oldest_wakeup_seconds)
            or max(last_over_time(shelfsync_oldest_wakeup_seconds[1h]))
          ) > 900
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Bulk changes have waited over 15 minutes for the bridge"
          runbook: docs/runbook.md#shelfsyncwakeupslate

      - alert: ShelfsyncRecordsSetAside
        expr: |
          (
            max(shelfsync_set_aside_records)
            or max(last_over_time(shelfsync_set_aside_records[1h]))
          ) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "Kafka records could not be decoded"
          runbook: docs/runbook.md#shelfsyncrecordssetaside

      - alert: ShelfsyncEventsLost
        expr: |
          sum(increase(shelfsync_reconciler_findings_total{cause="lost-event"}[1h])) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "Changes were lost between the catalog and the ledger"
          runbook: docs/runbook.md#shelfsynceventslost

  - name: shelfsync-marketplaces
    rules:
      - alert: ShelfsyncSellOutLate
        expr: |
          (
            max by (marketplace) (shelfsync_oldest_sell_out_seconds)
            or max by (marketplace) (last_over_time(shelfsync_oldest_sell_out_seconds[1h]))
          ) > 300
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Sold-out goods have stayed on sale on {{ $labels.marketplace }} for over 5 minutes"
          runbook: docs/runbook.md#shelfsyncselloutlate

      - alert: ShelfsyncStockStale
        expr: |
          (
            max by (marketplace) (shelfsync_oldest_dirty_seconds{kind="stock", state="waiting"})
            or max by (marketplace) (last_over_time(shelfsync_oldest_dirty_seconds{kind="stock", state="waiting"}[1h]))
          ) > 1800
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Stock on {{ $labels.marketplace }} is over 30 minutes behind"
          runbook: docs/runbook.md#shelfsyncstockstale

      - alert: ShelfsyncWritesStale
        expr: |
          (
            max by (marketplace, kind) (shelfsync_oldest_dirty_seconds{kind!="stock", state="waiting"})
            or max by (marketplace, kind) (last_over_time(shelfsync_oldest_dirty_seconds{kind!="stock", state="waiting"}[1h]))
          ) > 7200
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "A {{ $labels.kind }} write to {{ $labels.marketplace }} has waited over 2 hours"
          runbook: docs/runbook.md#shelfsyncwritesstale

      - alert: ShelfsyncOrdersLate
        expr: |
          (
            max by (marketplace) (shelfsync_order_lag_seconds{marketplace!="amazon"})
            or max by (marketplace) (last_over_time(shelfsync_order_lag_seconds{marketplace!="amazon"}[1h]))
          ) > 300
          or (
            max by (marketplace) (shelfsync_order_lag_seconds{marketplace="amazon"})
            or max by (marketplace) (last_over_time(shelfsync_order_lag_seconds{marketplace="amazon"}[1h]))
          ) > 900
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Orders from {{ $labels.marketplace }} are not coming in"
          runbook: docs/runbook.md#shelfsyncorderslate

      - alert: ShelfsyncMarketplaceFailing
        expr: |
          sum by (marketplace) (rate(shelfsync_vendor_requests_total{status=~"5..|none"}[5m]))
          / sum by (marketplace) (rate(shelfsync_vendor_requests_total[5m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 20% of calls to {{ $labels.marketplace }} fail or time out"
          runbook: docs/runbook.md#shelfsyncmarketplacefailing

      - alert: ShelfsyncThrottled
        expr: |
          sum by (marketplace) (rate(shelfsync_vendor_requests_total{status=~"42[09]"}[5m]))
          / sum by (marketplace) (rate(shelfsync_vendor_requests_total[5m])) > 0.05
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.marketplace }} throttles over 5% of calls"
          runbook: docs/runbook.md#shelfsyncthrottled

      - alert: ShelfsyncBudgetExhausted
        expr: |
          (
            max by (marketplace, limit) (shelfsync_budget_used_ratio{limit=~"application-.*"})
            or max by (marketplace, limit) (last_over_time(shelfsync_budget_used_ratio{limit=~"application-.*"}[1h]))
          ) > 0.9
        for: 1h
        labels: { severity: info }
        annotations:
          summary: "All sellers together fill the limit {{ $labels.limit }} of {{ $labels.marketplace }}"
          runbook: docs/runbook.md#shelfsyncbudgetexhausted

      - alert: ShelfsyncRejectionsHigh
        expr: |
          sum by (marketplace, action) (increase(shelfsync_delivered_items_total{status="rejected"}[15m])) > 50
          and sum by (marketplace, action) (increase(shelfsync_delivered_items_total{status="rejected"}[15m]))
            > sum by (marketplace, action) (increase(shelfsync_delivered_items_total{status="confirmed"}[15m])) / 4
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.marketplace }} rejects over a fifth of {{ $labels.action }} writes"
          runbook: docs/runbook.md#shelfsyncrejectionshigh

      - alert: ShelfsyncDriftHigh
        expr: |
          sum by (marketplace) (increase(shelfsync_reconciler_findings_total{status="drift", action!="check-content", cause!="lost-event"}[1h])) > 100
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Over 100 targets drifted on {{ $labels.marketplace }} in an hour"
          runbook: docs/runbook.md#shelfsyncdrifthigh

  - name: shelfsync-sellers
    rules:
      - alert: ShelfsyncOversold
        expr: |
          (
            max(shelfsync_oversold_units)
            or max(last_over_time(shelfsync_oversold_units[1h]))
          ) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "More was sold than there is in stock"
          runbook: docs/runbook.md#shelfsyncoversold

      - alert: ShelfsyncAccountBroken
        expr: |
          (
            max by (marketplace) (shelfsync_broken_accounts)
            or max by (marketplace) (last_over_time(shelfsync_broken_accounts[1h]))
          ) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "An account on {{ $labels.marketplace }} needs a person"
          runbook: docs/runbook.md#shelfsyncaccountbroken

      - alert: ShelfsyncWritesStopped
        expr: |
          (
            max by (action) (shelfsync_controlled_accounts{action!="off-sale"})
            or max by (action) (last_over_time(shelfsync_controlled_accounts{action!="off-sale"}[1h]))
          ) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Accounts have been under {{ $labels.action }} for an hour, with their stock on sale"
          runbook: docs/runbook.md#shelfsyncwritesstopped

      - alert: ShelfsyncTargetsFailing
        expr: |
          (
            max by (marketplace, kind) (shelfsync_failing_targets)
            or max by (marketplace, kind) (last_over_time(shelfsync_failing_targets[1h]))
          ) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Some {{ $labels.kind }} writes to {{ $labels.marketplace }} keep failing"
          runbook: docs/runbook.md#shelfsynctargetsfailing

      - alert: ShelfsyncZerosHeld
        expr: |
          (
            max by (marketplace) (shelfsync_held_zeros)
            or max by (marketplace) (last_over_time(shelfsync_held_zeros[1h]))
          ) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The breaker holds zeros, so goods that may be gone are on sale on {{ $labels.marketplace }}"
          runbook: docs/runbook.md#shelfsynczerosheld

      - alert: ShelfsyncTargetsHeld
        expr: |
          (
            max by (kind) (shelfsync_held_targets)
            or max by (kind) (last_over_time(shelfsync_held_targets[1h]))
          ) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Some {{ $labels.kind }} writes are held for a person"
          runbook: docs/runbook.md#shelfsynctargetsheld

      - alert: ShelfsyncAnotherWriter
        expr: |
          (
            max(shelfsync_contested_targets)
            or max(last_over_time(shelfsync_contested_targets[1h]))
          ) > 0
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "Something else keeps writing to live targets"
          runbook: docs/runbook.md#shelfsyncanotherwriter

      - alert: ShelfsyncOrdersParked
        expr: |
          (
            max(shelfsync_parked_lines)
            or max(last_over_time(shelfsync_parked_lines[1h]))
          ) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Order lines reserve no stock"
          runbook: docs/runbook.md#shelfsyncordersparked

      - alert: ShelfsyncReservationsOverdue
        expr: |
          (
            max(shelfsync_overdue_reservations)
            or max(last_over_time(shelfsync_overdue_reservations[1h]))
          ) > 0
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "Overdue reservations keep stock off sale"
          runbook: docs/runbook.md#shelfsyncreservationsoverdue

      - alert: ShelfsyncImportOverdue
        expr: |
          (
            max(shelfsync_overdue_imports)
            or max(last_over_time(shelfsync_overdue_imports[1h]))
          ) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "A seller's regular file has not come"
          runbook: docs/runbook.md#shelfsyncimportoverdue

      - alert: ShelfsyncWebhookFailing
        expr: |
          (
            max(shelfsync_failing_webhooks)
            or max(last_over_time(shelfsync_failing_webhooks[1h]))
          ) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "A seller's webhook keeps failing"
          runbook: docs/runbook.md#shelfsyncwebhookfailing

      - alert: ShelfsyncErpSourceFailing
        expr: |
          (
            max(shelfsync_erp_failing_sources)
            or max(last_over_time(shelfsync_erp_failing_sources[1h]))
          ) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Stock no longer follows a seller's database"
          runbook: docs/runbook.md#shelfsyncerpsourcefailing

      - alert: ShelfsyncErpRowsRefused
        expr: |
          (
            max(shelfsync_erp_refused_rows)
            or max(last_over_time(shelfsync_erp_refused_rows[1h]))
          ) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Rows of a seller's database cannot be used"
          runbook: docs/runbook.md#shelfsyncerprowsrefused
