image:
  # Required: where you pushed the image that the Dockerfile builds.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required: a Secret whose keys are settings, such as SHELFSYNC_DATABASE_URL and SHELFSYNC_ENCRYPTION_KEYS.
existingSecret: ""

# A Secret of certificates and keys, mounted at /etc/shelfsync/tls.
existingTlsSecret: ""

# A ReadWriteMany claim that Kafka Connect's workers mount too, in which the API and the migration give them passwords.
# Without one, an ERP's password is refused unless it is a reference that the workers fill in.
existingConnectSecretsClaim: ""

# Settings that are not secret, for every service and the migration. They win over the Secret's.
settings:
  SHELFSYNC_KAFKA_REPLICATION_FACTOR: 3

# A starting point, not a measurement. There is no CPU limit, since a throttled replica can lose its partitions.
resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 1Gi }

# Each takes its own `settings` and `resources` on top of those above, and its own `existingSecret`, whose keys win over
# the shared Secret's. That is the place for its role's SHELFSYNC_DATABASE_URL and SHELFSYNC_DIRECT_DATABASE_URL, and for
# the API's SHELFSYNC_OIDC_CLIENT_SECRET.
#
# These replicas and pools just fit Postgres's default of 100 connections, during an upgrade too. With more connections,
# or a pooler, raise each `poolSize` to 10. SHELFSYNC_DATABASE_POOL_SIZE in `settings` wins over it.
services:
  cdc-bridge: { replicas: 2, poolSize: 4 }
  stock-sync: { replicas: 2, poolSize: 4 }
  order-ingest: { replicas: 2, poolSize: 3 }
  api: { replicas: 2, poolSize: 5 }
  price-sync: { replicas: 1, poolSize: 3 }
  listing-sync: { replicas: 1, poolSize: 2 }
  reconciler: { replicas: 1, poolSize: 2 }
  erp-ingest: { replicas: 1, poolSize: 2 }

# Runs `shelfsync migrate` before each install and upgrade. If it fails, no service changes.
migration:
  enabled: true
  activeDeadlineSeconds: 900
  # For the address of the database's owner, which no service needs.
  existingSecret: ""
  poolSize: 2
  settings: {}
  resources: {}

# For each service with more than one replica.
disruptionBudget:
  enabled: true
  maxUnavailable: 1

# A service takes up to 14 seconds to settle its writes, after up to 5 for leaving its Service.
terminationGracePeriodSeconds: 30

# Needs the Prometheus Operator.
podMonitor:
  enabled: false
  labels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
