# The whole platform on one machine. See docs/deploy.md#compose.
name: shelfsync

x-settings: &settings
  SHELFSYNC_DATABASE_URL: postgres://shelfsync:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/shelfsync
  SHELFSYNC_KAFKA_BROKERS: kafka:9092
  SHELFSYNC_REGISTRY_URL: http://registry:8081
  SHELFSYNC_CONNECT_URL: http://connect:8083
  SHELFSYNC_CONNECT_SECRETS_DIR: &connect-secrets /var/lib/shelfsync/connect-secrets
  SHELFSYNC_CONNECT_CONFIG_TOPIC: connect-configs
  SHELFSYNC_SANDBOX_URL: http://sandbox:8080
  SHELFSYNC_ENCRYPTION_KEYS: ${SHELFSYNC_ENCRYPTION_KEYS:?set it in .env}

x-daemon: &daemon
  restart: unless-stopped
  logging: { driver: local }

x-program: &program
  <<: *daemon
  image: shelfsync:local
  pull_policy: never
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [{ path: settings.env, required: false }]

x-service: &service
  <<: *program
  environment: *settings
  depends_on:
    migrate: { condition: service_completed_successfully }
  # A service takes up to 14 seconds to settle its writes in flight.
  stop_grace_period: 20s
  healthcheck:
    test:
      [CMD, node, -e, "fetch('http://127.0.0.1:9464/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
    interval: 15s
    start_period: 60s

x-patience: &patience
  interval: 5s
  start_period: 180s

services:
  postgres:
    <<: *daemon
    image: postgres:18
    command:
      [
        -c,
        wal_level=logical,
        -c,
        max_connections=300,
        -c,
        shared_buffers=256MB,
        -c,
        max_slot_wal_keep_size=10GB,
      ]
    environment:
      POSTGRES_USER: shelfsync
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:5432:5432"]
    volumes: [postgres:/var/lib/postgresql]
    shm_size: 256m
    healthcheck:
      <<: *patience
      # Over TCP, on which the image's temporary set-up server does not listen.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=shelfsync]

  kafka:
    <<: *daemon
    image: apache/kafka:4.3.2
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_METADATA_MAX_IDLE_INTERVAL_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
    volumes: [kafka:/var/lib/kafka/data]
    stop_grace_period: 60s
    healthcheck:
      <<: *patience
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9092"]

  registry:
    <<: *daemon
    image: confluentinc/cp-schema-registry:8.3.2
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:9092
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: 1
    depends_on:
      kafka: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test:
        [
          CMD,
          bash,
          -c,
          'exec 3<>/dev/tcp/127.0.0.1/8081 && printf "GET /subjects HTTP/1.0\r\n\r\n" >&3 && read -r _ code _ <&3 && [ "$$code" = 200 ]',
        ]

  connect:
    <<: *daemon
    image: quay.io/debezium/connect:3.7.1.Final
    environment:
      BOOTSTRAP_SERVERS: kafka:9092
      GROUP_ID: connect
      CONFIG_STORAGE_TOPIC: connect-configs
      OFFSET_STORAGE_TOPIC: connect-offsets
      STATUS_STORAGE_TOPIC: connect-status
      OFFSET_FLUSH_INTERVAL_MS: 5000
      CONNECT_FETCH_MAX_WAIT_MS: 5000
      CONNECT_CONFIG_STORAGE_REPLICATION_FACTOR: 1
      CONNECT_OFFSET_STORAGE_REPLICATION_FACTOR: 1
      CONNECT_STATUS_STORAGE_REPLICATION_FACTOR: 1
      # By default a restarted worker leaves its former tasks idle for five minutes.
      CONNECT_SCHEDULED_REBALANCE_MAX_DELAY_MS: 0
      # Connectors name their passwords by file, as Connect shows its settings to whoever asks.
      CONNECT_CONFIG_PROVIDERS: dir
      CONNECT_CONFIG_PROVIDERS_DIR_CLASS: org.apache.kafka.common.config.provider.DirectoryConfigProvider
      CONNECT_CONFIG_PROVIDERS_DIR_PARAM_ALLOWED_PATHS: *connect-secrets
    volumes: ["connect-secrets:/var/lib/shelfsync/connect-secrets:ro"]
    # That of the user who writes them.
    group_add: ["1000"]
    depends_on:
      kafka: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test:
        [
          CMD,
          bash,
          -c,
          'exec 3<>/dev/tcp/127.0.0.1/8083 && printf "GET /health HTTP/1.0\r\n\r\n" >&3 && read -r _ code _ <&3 && [ "$$code" = 200 ]',
        ]

  migrate:
    <<: *program
    # The one build, whose image the others share.
    build: ../..
    pull_policy: build
    command: [migrate]
    restart: "no"
    volumes: ["connect-secrets:/var/lib/shelfsync/connect-secrets"]
    environment:
      <<: *settings
      SHELFSYNC_DATABASE_POOL_SIZE: 2
    depends_on:
      postgres: { condition: service_healthy }
      registry: { condition: service_healthy }
      connect: { condition: service_healthy }

  cdc-bridge: { <<: *service, command: [serve, cdc-bridge] }
  stock-sync: { <<: *service, command: [serve, stock-sync] }
  price-sync: { <<: *service, command: [serve, price-sync] }
  order-ingest: { <<: *service, command: [serve, order-ingest] }
  reconciler: { <<: *service, command: [serve, reconciler] }

  erp-ingest:
    <<: *service
    command: [serve, erp-ingest]
    environment:
      <<: *settings
      # So that all together also fit a Postgres with the default of 100 connections.
      SHELFSYNC_DATABASE_POOL_SIZE: 4

  listing-sync:
    <<: *service
    command: [serve, listing-sync]
    environment:
      <<: *settings
      SHELFSYNC_PUBLIC_URL: ${FEED_PUBLIC_URL:-}
    ports: ["127.0.0.1:8081:8080"]

  api:
    <<: *service
    command: [serve, api]
    environment:
      <<: *settings
      SHELFSYNC_OPERATOR_KEY: ${SHELFSYNC_OPERATOR_KEY:?set it in .env}
      SHELFSYNC_PUBLIC_URL: ${API_PUBLIC_URL:-http://127.0.0.1:8080}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["connect-secrets:/var/lib/shelfsync/connect-secrets"]

  sandbox:
    <<: *program
    profiles: [sandbox]
    command: [serve, sandbox]
    environment:
      SHELFSYNC_SANDBOX_PORT: 8090
    ports: ["127.0.0.1:8090:8080"]

  # The sandbox listens on loopback alone. This opens it to the other containers.
  sandbox-relay:
    <<: *daemon
    profiles: [sandbox]
    image: alpine/socat:1.8.0.3
    network_mode: service:sandbox
    command: ["TCP-LISTEN:8080,fork,reuseaddr", "TCP:127.0.0.1:8090"]

  prometheus:
    <<: *daemon
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  alertmanager:
    <<: *daemon
    image: prom/alertmanager:v0.28.1
    command:
      [
        --config.file=/etc/alertmanager/alertmanager.yml,
        --storage.path=/alertmanager,
        --cluster.listen-address=,
      ]
    ports: ["127.0.0.1:9093:9093"]
    configs:
      - { source: urgent-url, target: /etc/alertmanager/urgent-url }
      - { source: routine-url, target: /etc/alertmanager/routine-url }
    volumes:
      - ../alertmanager/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
      - alertmanager:/alertmanager

  grafana:
    <<: *daemon
    image: grafana/grafana:12.3.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards:ro
      - grafana:/var/lib/grafana

# Without a URL, alerts show on Alertmanager's page and go nowhere.
configs:
  urgent-url: { content: "${URGENT_ALERT_URL:-${ALERT_URL:-none}}" }
  routine-url: { content: "${ALERT_URL:-none}" }

volumes:
  postgres:
  kafka:
  connect-secrets:
  prometheus:
  alertmanager:
  grafana:
