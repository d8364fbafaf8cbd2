# One database, the process that starts the crawl, and two more workers. They share a volume for segments.
#
#   export PGPASSWORD=… SEED=https://example.com/
#   docker compose -f deploy/compose.yaml up --build
#   docker compose -f deploy/compose.yaml run --rm --no-deps worker status --store postgres://dragline@postgres/dragline
x-dragline: &dragline
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  environment:
    PGPASSWORD: ${PGPASSWORD:?choose a password for the database}
  volumes: [data:/data]
  depends_on:
    postgres: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    command: [postgres, -c, shared_buffers=1GB, -c, max_wal_size=8GB, -c, max_connections=200]
    shm_size: 1gb
    environment:
      POSTGRES_USER: dragline
      POSTGRES_PASSWORD: ${PGPASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, dragline]
      interval: 2s
      retries: 30

  crawl:
    <<: *dragline
    command:
      - crawl
      - ${SEED:?name the URL to start from}
      - --store=postgres://dragline@postgres/dragline
      - --segments=/data/segments

  worker:
    <<: *dragline
    command: [worker, --store=postgres://dragline@postgres/dragline]
    restart: on-failure
    deploy: { replicas: 2 }

volumes:
  database:
  data:
