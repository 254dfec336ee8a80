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

# Each takes `replicas`, and its own `existingSecret`, `settings` and `resources` on top of those above.
services:
  cdc-bridge: { replicas: 2 }
  stock-sync: { replicas: 2 }
  price-sync: { replicas: 2 }
  listing-sync: { replicas: 2 }
  order-ingest: { replicas: 2 }
  reconciler: { replicas: 1 }
  erp-ingest: { replicas: 1 }
  api: { replicas: 2 }

# Runs `shelfsync migrate` before each install and upgrade. If it fails, no service changes.
migration:
  enabled: true
  activeDeadlineSeconds: 900
  existingSecret: ""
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
