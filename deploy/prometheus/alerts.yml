# Each alert's `description` says what to do, and its `runbook` names the page of the manual with the background.
# The rules depend on no `job` label. ../alertmanager/alertmanager.yml routes them.
#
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
          description: >-
            Read the service's last log lines: it names a bad setting and exits with 2. One that runs but is not ready
            logs what it waits for, or is outside its Kafka group, so check the brokers.
            Without cdc-bridge, stock-sync or order-ingest, stock on
            the marketplaces goes stale. Work is kept, and resumes with the service. Its other alerts use its last
            figures for an hour. A service that you removed on purpose alerts for a day if it is erp-ingest, and
            otherwise until you take it out of the rule.
          runbook: docs/production/monitoring.md#health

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
          description: >-
            The service answers scrapes, but Postgres, Kafka or Connect does not answer it within 5 seconds. Its log
            says which. Nothing is written to any marketplace while Postgres is down. If Postgres is up, look in
            `pg_stat_activity` for locks or too many connections.
          runbook: docs/production/monitoring.md#metrics

      - alert: ShelfsyncApiErrors
        expr: |
          sum(rate(shelfsync_api_request_seconds_count{status=~"5.."}[5m]))
          / sum(rate(shelfsync_api_request_seconds_count[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of API requests fail"
          description: >-
            Look for `a request failed` in the API's log, which has the route and the error. After an upgrade, make
            sure that `shelfsync migrate` has run. Syncing goes on without the API, but sellers' figures sent through
            it do not arrive.
          runbook: docs/deploy.md#upgrades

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
          description: >-
            Without `shelfsync_catalog` no change reaches a marketplace; without `shelfsync_events` only the event
            topics are late. Changes wait in the slot. Run `curl
            $SHELFSYNC_CONNECT_URL/connectors/shelfsync_catalog/status`. If nothing answers, start Kafka Connect. If
            it has failed, the bridge is already restarting it, and logs the cause as `restarted a failed connector`.
            If it is missing or its database password is old, run `shelfsync migrate`. If it is paused, resume it in
            Connect. Meanwhile, publishing everything again brings the marketplaces up to date without it.
          runbook: docs/production/recovery.md#publishing-everything-again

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
          description: >-
            Usually the connector is down, so see ShelfsyncConnectorDown. If Connect says that it runs, it is failing
            to reach Postgres or is still taking a snapshot; Connect's log says which. A lost slot mends itself.
          runbook: docs/production/recovery.md#a-lost-slot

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
          description: >-
            The connector hangs, or cannot write to Kafka or to `catalog.heartbeats`. Read Connect's log. Unless it is
            taking a snapshot, run `curl -X POST "$SHELFSYNC_CONNECT_URL/connectors/NAME/restart?includeTasks=true"`.
          runbook: docs/production/recovery.md#a-lost-slot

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
          description: >-
            Check the database's free disk first. If `shelfsync_slot_lag_bytes` is high too, the connector is down or
            is working through a giant transaction. If not, an open transaction pins the WAL: find the oldest
            `xact_start` in `pg_stat_activity`. If the disk is about to fill, stop Connect and drop the slot, which
            Shelfsync then makes anew.
          runbook: docs/production/recovery.md#a-lost-slot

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
          description: >-
            After a large import or a snapshot it drains by itself. If the lag on the pipeline dashboard keeps rising,
            check Postgres's load, and then add replicas, up to the number of partitions.
          runbook: docs/deploy.md#sizing

      - alert: ShelfsyncConsumerStuck
        expr: |
          sum by (group) (rate(shelfsync_consumer_failures_total[2m])) > 0
          or (max by (group) (shelfsync_consumer_lag_records) > 0
            unless sum by (group) (rate(shelfsync_consumed_records_total[2m])) > 0)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.group }} has records that it does not get through"
          description: >-
            Look for `a batch failed and will be retried` in the service's log, which has the partition and the error.
            The usual causes are Postgres, the schema registry and a missing `shelfsync migrate`. If there is no such
            line, restart the service. Do not skip offsets: every seller on that partition waits, but nothing is lost.
          runbook: docs/production/recovery.md#a-lost-kafka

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
          description: >-
            Promotions, rule changes, repairs and `off-sale` are late. Find whose they are: `SELECT tenant_id, reason,
            count(*), min(due_at) FROM catalog.wakeups WHERE due_at < now() GROUP BY 1, 2 ORDER BY 4`. If the count
            falls, a large change is being served in parts and holds up no other seller. If not, look for
            `serving wakeups failed` or `serving an isolated seller failed` in the bridge's log.
          runbook: docs/production/monitoring.md#logs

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
          description: >-
            Run `SELECT topic, partition, record_offset, error FROM delivery.set_aside`. Either something else writes
            to Shelfsync's topics, or the registry has lost its schemas. Mend that, publish everything again, and
            delete the rows, which ends the alert. An error that says `too large for Kafka` names a row of the history
            or an order event, which is whole in its table and missing only from its topic. Shorten the product's
            overlong values, and delete the row.
          runbook: docs/production/recovery.md#publishing-everything-again

      - alert: ShelfsyncEventsLost
        expr: |
          sum(increase(shelfsync_reconciler_findings_total{cause="lost-event"}[1h])) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "Changes were lost between the catalog and the ledger"
          description: >-
            The reconciler has already published those changes again. That is expected after a lost slot, a restore or
            a record set aside. Otherwise check that nobody reset a group's offsets and that Kafka lost no data. Then
            publish everything again, which is quicker than the reconciler's pass.
          runbook: docs/production/recovery.md#publishing-everything-again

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
          description: >-
            Zeros go first and wait for no orders, so the marketplace is failing or throttling, or a great many were
            due at once. "Who is behind" on the marketplace dashboard names the accounts, and `shelfsync explain SKU
            --tenant T` says what a listing waits for. Once the marketplace is back, `shelfsync retry --tenant T` cuts
            the backoff short. If only its API is down, have the sellers zero those offers in its portal.
          runbook: docs/operate/troubleshooting.md#explain-and-history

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
          description: >-
            Any figure but zero waits for that account's orders, so deal with ShelfsyncOrdersLate first if it fires.
            Otherwise look at the account's budget on the overview dashboard: at 100%, a large change or a go-live is
            draining at the vendor's limit, riskiest first, and more replicas do not help. `shelfsync explain SKU
            --tenant T` gives any other reason.
          runbook: docs/operate/orders.md#orders-before-stock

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
          description: >-
            `shelfsync explain SKU --tenant T` says what it waits for. Usually a large change is draining at the
            vendor's limit, which the overview dashboard shows as a budget at 100%. On bol and Marktplaats these also
            wait for the offer's stock. If the late price ends a promotion, tell the seller.
          runbook: docs/operate/troubleshooting.md#explain-and-history

      - alert: ShelfsyncOrdersLate
        expr: |
          (
            max by (marketplace) (shelfsync_order_lag_seconds)
            or max by (marketplace) (last_over_time(shelfsync_order_lag_seconds[1h]))
          ) > max by (marketplace) (last_over_time(shelfsync_order_lag_limit_seconds[1h]))
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Orders from {{ $labels.marketplace }} are not coming in"
          description: >-
            Units sold there are still on sale elsewhere, and that account's stock is not raised. `shelfsync fleet`
            shows the accounts, and `shelfsync inbox --cause account-fault` the marketplace's answer. Polling resumes
            where it stopped. If the outage lasts and stock is scarce, run `shelfsync off-sale --marketplace M`, and
            `shelfsync resume --marketplace M` afterwards.
          runbook: docs/operate/orders.md#outages

      - alert: ShelfsyncMarketplaceFailing
        expr: |
          sum by (marketplace) (rate(shelfsync_vendor_requests_total{status=~"5..|none"}[5m]))
          / sum by (marketplace) (rate(shelfsync_vendor_requests_total[5m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 20% of calls to {{ $labels.marketplace }} fail or time out"
          description: >-
            If it is every marketplace, check your own network and DNS. If it is one, check its status page. Writes
            are repeated with backoff, and one with an unknown outcome is sent again later, so there is nothing to
            replay.
          runbook: docs/operate/troubleshooting.md#the-inbox

      - alert: ShelfsyncThrottled
        expr: |
          sum by (marketplace) (rate(shelfsync_vendor_requests_total{status=~"42[09]"}[5m]))
          / sum by (marketplace) (rate(shelfsync_vendor_requests_total[5m])) > 0.05
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.marketplace }} throttles over 5% of calls"
          description: >-
            Shelfsync keeps under the limits that it knows. So either another integration uses the same seller's key,
            or the vendor has lowered a limit. `shelfsync audit --tenant T` shows the deferred writes of a seller that
            is behind. If it hits every seller, compare the vendor's limits with the marketplace's page.
          runbook: docs/marketplaces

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
          description: >-
            This limit covers the whole application, so its sellers share it and each is slower. Find the large change
            in "Who is behind" on the marketplace dashboard. If it lasts, ask the vendor for a higher limit.
          runbook: docs/marketplaces

      - alert: ShelfsyncRejectionsHigh
        expr: |
          sum by (marketplace, action) (increase(shelfsync_delivered_items_total{status="rejected"}[15m])) > 50
          and sum by (marketplace, action) (increase(shelfsync_delivered_items_total{status="rejected"}[15m]))
            > sum by (marketplace, action) (increase(shelfsync_delivered_items_total{status="confirmed"}[15m])) / 4
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.marketplace }} rejects over a fifth of {{ $labels.action }} writes"
          description: >-
            "What is rejected" on the marketplace dashboard has the codes, and `shelfsync inbox --cause stock-failing`
            (or `price-failing`, `content-failing`) the sellers and messages. One code across many sellers points to a
            change in the vendor's API. Once the cause is mended, run `shelfsync retry --tenant T`.
          runbook: docs/operate/troubleshooting.md#the-inbox

      - alert: ShelfsyncDriftHigh
        expr: |
          sum by (marketplace) (increase(shelfsync_reconciler_findings_total{status="drift", action!="check-content", cause!="lost-event"}[1h])) > 100
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Over 100 targets drifted on {{ $labels.marketplace }} in an hour"
          description: >-
            Stock and prices are being repaired. "Findings" on the marketplace dashboard has the cause:
            `edited-outside` is a person or another tool, and `write-not-shown` a marketplace that accepts writes and
            applies them late or never. For the latter, raise the accounts' `settle_time`. The reconciler's log names
            the sellers.
          runbook: docs/operate/troubleshooting.md#drift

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
          description: >-
            `shelfsync inbox --cause oversold` lists the orders. The seller has to find the goods or cancel on the
            marketplace; Shelfsync cancels nothing, and the alert lasts until the order ships or is cancelled.
            `shelfsync explain SKU --tenant T` and `shelfsync history --tenant T` show whether the count was wrong or
            two channels sold the last unit. Against the latter, split scarce stock.
          runbook: docs/operate/stock.md#splitting-scarce-stock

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
          description: >-
            A key was revoked, has expired or lacks a right. `shelfsync inbox --cause account-fault` has the
            marketplace's words. The account's stock stays on sale as it was, and its orders may be unread, so tell
            the seller now. Replace the key with `shelfsync connect`, or send a new link with `shelfsync consent`.
            Work resumes at once.
          runbook: docs/operate/onboarding.md#connecting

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
          description: >-
            `shelfsync controls` shows who set the control and why. Stock stays on sale under it, and grows staler.
            Lift it with `shelfsync resume` and the same scope, or replace it with `shelfsync off-sale`.
          runbook: docs/operate/controls.md#the-kill-switch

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
          description: >-
            `shelfsync inbox --cause stock-failing` (or `price-failing`, `content-failing`) has the vendor's code and
            message. Usually the seller has to mend the offer in the portal; then run `shelfsync retry --tenant T`. If
            the offer is gone for good, remove its listing with `shelfsync listings delete`.
          runbook: docs/operate/troubleshooting.md#the-inbox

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
          description: >-
            The breaker holds a change that would take much of an account off sale. Until someone decides, buyers can
            order goods that may be gone, so ask the seller now. `shelfsync holds` lists the zeros, and `shelfsync
            history --tenant T` shows who made the change. If the goods are gone, run the `shelfsync release` command
            that `holds` prints. If they are not, load the right figures, which clears the holds. If nobody can tell,
            `shelfsync off-sale --tenant T` is safe.
          runbook: docs/operate/controls.md#the-breaker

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
          description: >-
            `shelfsync holds` says what is held and why. If the values are right, run `shelfsync approve --tenant T
            --sku SKU` for a price, or the `shelfsync release` command that it prints for a mass change. If they are
            wrong, mend the catalog, or find the change with `shelfsync price-changes --tenant T` and undo it with
            `shelfsync revert`.
          runbook: docs/operate/prices.md#guards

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
          description: >-
            `shelfsync inbox --cause another-writer` lists the targets. Have the seller switch the other tool off, or
            make those listings `unmanaged`.
          runbook: docs/operate/troubleshooting.md#drift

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
          description: >-
            Those units are sold but not reserved. `shelfsync inbox --cause parked-order` names the offer and
            location. For `no-listing` run `shelfsync link`, and then `shelfsync triage list`; for `no-mapping`, map a
            warehouse. The next poll applies the line.
          runbook: docs/operate/onboarding.md#mapping-and-linking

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
          description: >-
            `shelfsync inbox --cause overdue-reservation` lists them. Either the order was never shipped, or the ERP
            that keeps the count has not booked it or sent a figure since. Once it has booked it, run `shelfsync order
            acknowledge`.
          runbook: docs/integrate/erp.md#who-keeps-the-count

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
          description: >-
            The seller's stock is as old as the last file. `shelfsync inbox --cause import-overdue` names the profile,
            and `shelfsync imports --tenant T` shows whether files were refused or never came. If none can be had
            soon, consider `shelfsync off-sale --tenant T`.
          runbook: docs/integrate/files.md#recurring-files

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
          description: >-
            The seller may be missing orders. `shelfsync inbox --cause webhook-failing` has the receiver's answer.
            Once that is mended, run `shelfsync webhook test ID --tenant T`, and then `webhook retry`.
          runbook: docs/integrate/webhooks.md#delivery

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
          description: >-
            The seller's stock no longer follows their database. `shelfsync inbox --cause erp-failing` and `shelfsync
            erp list --tenant T` say why. Check that source's connector in Kafka Connect, and that the database can be
            reached. If it cannot be mended soon, consider `shelfsync off-sale --tenant T`.
          runbook: docs/integrate/erp.md#following-a-database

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
          description: >-
            `shelfsync inbox --cause erp-refused` lists the rows and the reasons. Have the seller correct them in
            their database, or add the missing products with `shelfsync products set`.
          runbook: docs/integrate/erp.md#following-a-database
