# runsilo with a Citus coordinator and two workers. docs/guides/install.md has the steps.
name: runsilo-citus

x-node: &node
  image: citusdata/citus:13
  environment:
    POSTGRES_USER: runsilo
    POSTGRES_PASSWORD: ${RUNSILO_PASSWORD:?choose a password for the database}
    PGPASSWORD: ${RUNSILO_PASSWORD} # with which the nodes log in to each other
  shm_size: 1g
  healthcheck:
    test: [CMD, pg_isready, --host, localhost]
    interval: 2s
    retries: 60

x-client: &client
  build: {context: .., dockerfile: docker/Dockerfile}
  environment:
    RUNSILO_DB: postgresql://runsilo@db/runsilo
    PGPASSWORD: ${RUNSILO_PASSWORD}
    RUNSILO_TOKEN: ${RUNSILO_TOKEN:?choose a token for the page}

services:
  db: {<<: *node, volumes: ["db:/var/lib/postgresql/data"]}
  worker1: {<<: *node, volumes: ["worker1:/var/lib/postgresql/data"]}
  worker2: {<<: *node, volumes: ["worker2:/var/lib/postgresql/data"]}

  distribute:
    <<: *client
    entrypoint: [sh, -ec]
    command:
      - |
        psql "$$RUNSILO_DB" -v ON_ERROR_STOP=1 \
          -c "SELECT citus_set_coordinator_host('db', 5432)" \
          -c "SELECT citus_add_node('worker1', 5432)" \
          -c "SELECT citus_add_node('worker2', 5432)"
        runsilo db distribute
    depends_on:
      db: {condition: service_healthy}
      worker1: {condition: service_healthy}
      worker2: {condition: service_healthy}

  runsilo:
    <<: *client
    ports: ["127.0.0.1:9122:9122"]
    volumes: ["${RUNSILO_LOGS:-../examples}:/logs:ro"]
    depends_on:
      distribute: {condition: service_completed_successfully}

volumes:
  db:
  worker1:
  worker2:
