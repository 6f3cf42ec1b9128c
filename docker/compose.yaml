# runsilo with PostgreSQL. docs/guides/install.md has the steps.
name: runsilo

services:
  db:
    image: postgres:17
    environment:
      POSTGRES_USER: runsilo
      POSTGRES_PASSWORD: ${RUNSILO_PASSWORD:?choose a password for the database}
    shm_size: 1g
    volumes: ["db:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost]
      interval: 2s
      retries: 60

  runsilo:
    build: {context: .., dockerfile: docker/Dockerfile}
    environment:
      RUNSILO_DB: postgresql://runsilo@db/runsilo
      PGPASSWORD: ${RUNSILO_PASSWORD}
      RUNSILO_TOKEN: ${RUNSILO_TOKEN:?choose a token for the page}
    ports: ["127.0.0.1:9122:9122"]
    volumes: ["${RUNSILO_LOGS:-../examples}:/logs:ro"]
    depends_on:
      db: {condition: service_healthy}

volumes:
  db:
