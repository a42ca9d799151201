# folioflow on CPUs alone. compose.gpu.yaml adds the vision service and vLLM. Only the job API's port is not on loopback.
name: folioflow

x-environment: &environment
  PREFECT_API_URL: http://prefect:4200/api
  PREFECT_API_AUTH_STRING: admin:${PREFECT_PASSWORD:?set it in .env}
  AWS_ENDPOINT_URL: http://storage:8333
  AWS_ACCESS_KEY_ID: folioflow
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in .env}
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"
  # .env is handed over whole for its settings, but this is for the Prefect server alone.
  POSTGRES_PASSWORD: ""

x-folioflow: &folioflow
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
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only its S3 gateway asks for a key, so only that listens outside the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: folioflow
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in .env}
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["storage:/data"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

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
    restart: "no"
    command: [python, -c, "import s3fs; s3 = s3fs.S3FileSystem(); s3.exists('folioflow') or s3.mkdir('folioflow')"]
    depends_on:
      storage: {condition: service_healthy}

  deploy:
    <<: *folioflow
    restart: "no"
    command: [folioflow, deploy]
    depends_on:
      prefect: {condition: service_healthy}
      bucket: {condition: service_completed_successfully}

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
    ports: ["${APP_PORT:-8080}:8080"]
    stop_grace_period: 45s
    depends_on:
      deploy: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/health')"]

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
