# Put CULPRIT_TOKEN, CULPRIT_WEBHOOK_SECRET, DATABASE_PASSWORD and the provider's token in .env.
# The password goes into URLs, so keep it to letters and digits.
x-culprit: &culprit
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 35s
  env_file: .env
  environment:
    CULPRIT_POSTGRES_URL: postgres://culprit:${DATABASE_PASSWORD:?}@postgres/culprit
    CULPRIT_CLICKHOUSE_URL: http://culprit:${DATABASE_PASSWORD:?}@clickhouse:8123
  depends_on:
    postgres: { condition: service_healthy }
    clickhouse: { condition: service_healthy }

services:
  server:
    <<: *culprit
    command: [serve, --host, 0.0.0.0, --no-work]
    # Put a proxy with TLS in front of this.
    ports: ["127.0.0.1:7357:7357"]
  worker:
    <<: *culprit
    command: [worker]
    deploy: { replicas: 2 }
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: culprit
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, culprit]
      interval: 5s
      retries: 20
  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: culprit
      CLICKHOUSE_PASSWORD: ${DATABASE_PASSWORD:?}
    ulimits: { nofile: 262144 }
    volumes: ["clickhouse:/var/lib/clickhouse"]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8123/ping"]
      interval: 5s
      retries: 20

volumes:
  postgres:
  clickhouse:
