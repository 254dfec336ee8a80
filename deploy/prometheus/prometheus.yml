global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: shelfsync
    # Compose gives a service's name one address for each replica.
    dns_sd_configs:
      - type: A
        port: 9464
        names: [cdc-bridge, stock-sync, price-sync, listing-sync, order-ingest, reconciler, api, erp-ingest]
