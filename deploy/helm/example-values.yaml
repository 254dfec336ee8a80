image:
  repository: registry.example.com/shelfsync

# What all share: SHELFSYNC_ENCRYPTION_KEYS and SHELFSYNC_KAFKA_SASL_PASSWORD.
# An address with a login in it, such as SHELFSYNC_REGISTRY_URL, belongs there too.
existingSecret: shelfsync
# ca.pem
existingTlsSecret: shelfsync-tls
# Connect's workers mount it at /var/lib/shelfsync/connect-secrets.
existingConnectSecretsClaim: shelfsync-connect-secrets

settings:
  SHELFSYNC_KAFKA_BROKERS: kafka-0.example.com:9093,kafka-1.example.com:9093,kafka-2.example.com:9093
  SHELFSYNC_KAFKA_TLS: true
  SHELFSYNC_KAFKA_TLS_CA_FILE: /etc/shelfsync/tls/ca.pem
  SHELFSYNC_KAFKA_SASL_MECHANISM: SCRAM-SHA-512
  SHELFSYNC_KAFKA_SASL_USERNAME: shelfsync
  SHELFSYNC_KAFKA_PARTITIONS: 12
  SHELFSYNC_REGISTRY_URL: https://schemas.example.com
  SHELFSYNC_CONNECT_URL: https://connect.example.com
  NODE_EXTRA_CA_CERTS: /etc/shelfsync/tls/ca.pem

# Each of these Secrets has its role's SHELFSYNC_DATABASE_URL, and behind a pooler SHELFSYNC_DIRECT_DATABASE_URL too.
migration: { existingSecret: shelfsync-migrate }
services:
  cdc-bridge: { existingSecret: shelfsync-cdc-bridge }
  stock-sync: { existingSecret: shelfsync-stock-sync }
  price-sync: { existingSecret: shelfsync-price-sync }
  order-ingest: { existingSecret: shelfsync-order-ingest }
  reconciler: { existingSecret: shelfsync-reconciler }
  erp-ingest: { existingSecret: shelfsync-erp-ingest }
  api:
    # Also SHELFSYNC_OPERATOR_KEY, and SHELFSYNC_OIDC_CLIENT_SECRET if people sign in.
    existingSecret: shelfsync-api
    settings:
      SHELFSYNC_PUBLIC_URL: https://shelfsync.example.com
  listing-sync:
    existingSecret: shelfsync-listing-sync
    settings:
      SHELFSYNC_PUBLIC_URL: https://feeds.example.com
