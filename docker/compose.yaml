# folioflow on CPUs alone. compose.gpu.yaml adds the vision service and vLLM. Only the job API's port is not on loopback.
name: folioflow

# OBJECT_STORE in .env chooses store.bundled.yaml or store.external.yaml.
x-store: &store store.${OBJECT_STORE:-bundled}.yaml

x-environment: &environment
  PREFECT_API_URL: http://prefect:4200/api
  PREFECT_API_AUTH_STRING: admin:${PREFECT_PASSWORD:?set it in .env}
  # .env is handed over whole for its settings, but this is for the Prefect server alone.
  POSTGRES_PASSWORD: ""

x-folioflow: &folioflow
  extends: {file: *store, service: client}
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [.env]
  environment: *environment

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 2m

services:
  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, prefect]

  storage:
    extends: {file: *store, service: storage}

  prefect:
    <<: *folioflow
    command: [folioflow, server, --host, 0.0.0.0]
    environment:
      <<: *environment
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://prefect:${POSTGRES_PASSWORD}@postgres/prefect
    ports: ["127.0.0.1:4200:4200"]
    # It holds the leases of the slots, which the database counts as taken.
    volumes: ["prefect:/home/folioflow/.prefect"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:4200/api/health')"]

  bucket:
    <<: *folioflow
    extends: {file: *store, service: bucket}
    restart: "no"

  deploy:
    <<: *folioflow
    extends: {file: *store, service: deploy}
    restart: "no"
    command: [folioflow, deploy]
    depends_on:
      prefect: {condition: service_healthy}

  worker:
    <<: *folioflow
    command: [folioflow, worker, --health-port, "8060"]
    deploy:
      replicas: ${WORKERS:-2}
    stop_grace_period: 45s
    depends_on:
      deploy: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8060/health')"]

  api:
    <<: *folioflow
    command: [folioflow, serve, --host, 0.0.0.0, --port, "8080"]
    environment:
      <<: *environment
      PUBLIC_API_KEY: ${PUBLIC_API_KEY:?set it in .env}
      FOLIOFLOW_REVIEW_KEYS: ${FOLIOFLOW_REVIEW_KEYS:-}
    ports: ["${APP_PORT:-8080}:8080"]
    stop_grace_period: 45s
    depends_on:
      deploy: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/health')"]

  # For an external store that sends bucket notifications: Amazon S3 or MinIO. The bundled one sends none.
  notifications:
    <<: *folioflow
    profiles: [notifications]
    command: [folioflow, notifications, --host, 0.0.0.0]
    ports: ["127.0.0.1:8070:8070"]
    depends_on:
      deploy: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8070/health')"]

volumes:
  postgres:
  prefect:
  storage:
