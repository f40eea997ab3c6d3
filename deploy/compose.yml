# Never run: see docs/deploying.md. A fleet on one machine. Its secrets are read from .env, beside this file.
name: pullwright

x-pullwright: &pullwright
  image: pullwright
  pull_policy: build
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  env_file: .env
  environment:
    PULLWRIGHT_CONFIG: /etc/pullwright/config.yml
    PULLWRIGHT_POSTGRES_URL: postgresql://pullwright@postgres:5432/pullwright
    PULLWRIGHT_TEMPORAL_ADDRESS: temporal:7233
  configs:
    - source: settings
      target: /etc/pullwright/config.yml
  cap_drop: [ALL]
  # service.shutdownSeconds, and time to let go of the runs.
  stop_grace_period: 300s
  depends_on:
    postgres: { condition: service_healthy }
    temporal: { condition: service_healthy }

services:
  server:
    <<: *pullwright
    command: [serve, --log-format, json]
    ports: ["127.0.0.1:7855:7855"]

  worker:
    <<: *pullwright
    command: [worker, --log-format, json]
    # bubblewrap makes user namespaces and mounts /proc in them, which the engine's defaults forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    # One for each replica. Overlays cannot be laid on the container's own file system.
    volumes: [/var/lib/pullwright]
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: pullwright
      POSTGRES_PASSWORD: ${PULLWRIGHT_POSTGRES_PASSWORD:?Put it in deploy/.env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pullwright]
      interval: 5s
      retries: 20

  # Temporal's development server. It has no authentication, so its port is not published.
  temporal:
    image: temporalio/temporal:1.7.0
    restart: unless-stopped
    command: [server, start-dev, --headless, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db]
    volumes: [temporal:/home/temporal]
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 5s
      retries: 20

configs:
  settings:
    file: ./config.yml

volumes:
  postgres:
  temporal:
