# A team's Deskcheck on one machine. docs/backends.md says how to make the four passwords of `.env`.
name: deskcheck

x-deskcheck: &deskcheck
  image: ${DESKCHECK_IMAGE:-deskcheck}
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 1m
  cap_drop: [ALL]
  # The whole file, so that any other setting may be put there
  env_file: .env
  environment:
    DATABASE_URL: postgresql://deskcheck:${POSTGRES_PASSWORD:?see docs/backends.md}@postgres/deskcheck
    REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/backends.md}@redis:6379/0
    DESKCHECK_S3_URL: s3://deskcheck:${S3_PASSWORD:?see docs/backends.md}@deskcheck?endpoint=http://s3:8333
    DESKCHECK_SECRET_KEY: ${DESKCHECK_SECRET_KEY:?see docs/backends.md}
    DESKCHECK_PUBLIC_URL: ${DESKCHECK_PUBLIC_URL:-http://localhost:${DESKCHECK_PORT:-8000}}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    s3: { condition: service_healthy }

x-patience: &patience
  interval: 5s
  timeout: 30s
  start_period: 10m

services:
  web:
    <<: *deskcheck
    build:
      context: .
      args:
        BASE: ${DESKCHECK_BASE_IMAGE:-debian:12-slim}
        PACKAGES: ${DESKCHECK_PIP_PACKAGES:-}
    command: web --listen 0.0.0.0 --port 8000
    ports:
      - ${DESKCHECK_LISTEN:-127.0.0.1}:${DESKCHECK_PORT:-8000}:8000
    security_opt: [no-new-privileges]
    healthcheck:
      <<: *patience
      test: curl --fail --silent http://localhost:8000/healthz

  worker:
    <<: *deskcheck
    command: worker
    # The jail is made of namespaces, which Docker's own profiles forbid.
    security_opt: [no-new-privileges, seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    volumes:
      - kits:/kits

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:15}
    restart: unless-stopped
    command: postgres -c max_connections=300
    environment:
      POSTGRES_USER: deskcheck
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/backends.md}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *patience
      # Over TCP, since the server that makes the database answers on its socket
      test: pg_isready --quiet --host 127.0.0.1 --username deskcheck

  redis:
    image: ${REDIS_IMAGE:-redis:7}
    restart: unless-stopped
    user: redis
    # Through standard input, so that the password is in no list of processes
    command: [sh, -c, "exec redis-server --save '' - <<END\nrequirepass $$REDISCLI_AUTH\nEND"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/backends.md}
    healthcheck:
      <<: *patience
      test: redis-cli ping | grep -q PONG

  s3:
    image: ${S3_IMAGE:-chrislusf/seaweedfs:4.18}
    restart: unless-stopped
    entrypoint: weed
    # Its other servers ask for no password, so they stay on its own loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -master.peers=none -master.telemetry=false
      -master.volumeSizeLimitMB=1024 -volume.max=0 -volume.preStopSeconds=0
      -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    stop_grace_period: 1m
    environment:
      AWS_ACCESS_KEY_ID: deskcheck
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?see docs/backends.md}
    volumes:
      - blobs:/data
    healthcheck:
      <<: *patience
      test: wget -q -O /dev/null http://127.0.0.1:8333/healthz

volumes:
  database:
  blobs:
  kits:
