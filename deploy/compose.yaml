# One server on one PostgreSQL. docs/operations.md has the steps of the first start.
name: pitledger

x-pitledger: &pitledger
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  depends_on:
    db:
      condition: service_healthy
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # /tmp is a volume, not memory: `import` and `verify` keep large temporary files there.
  volumes: ["key:/var/lib/pitledger", "/tmp"]

services:
  db:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_DB: pitledger
      POSTGRES_INITDB_ARGS: --data-checksums
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in the environment}
      OWNER_PASSWORD: ${OWNER_PASSWORD:?set it in the environment}
      WRITER_PASSWORD: ${WRITER_PASSWORD:?set it in the environment}
      AUDITOR_PASSWORD: ${AUDITOR_PASSWORD:?set it in the environment}
      COMPLIANCE_PASSWORD:
      ANALYST_PASSWORD:
    volumes:
      - data:/var/lib/postgresql/data
      - ./postgres/roles.sql:/docker-entrypoint-initdb.d/1-roles.sql:ro
      - ./postgres/passwords.sql:/docker-entrypoint-initdb.d/2-passwords.sql:ro
      - ./postgres/grants.sql:/grants.sql:ro
    healthcheck:
      # Over TCP, which the image opens only once its first-start scripts have run.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 5s
      retries: 12

  server:
    <<: *pitledger
    restart: unless-stopped
    stop_grace_period: 30s
    # The proxy on the host, which provides TLS, arrives from the network's gateway.
    command: [serve, --host, 0.0.0.0, --trusted-proxy, "${PITLEDGER_NETWORK:-172.30.80}.1"]
    environment:
      PITLEDGER_DB: postgresql://pitledger_writer@db/pitledger
      PITLEDGER_KEY: /var/lib/pitledger/signing.key
      PGPASSWORD: ${WRITER_PASSWORD:?set it in the environment}
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8080/healthz", timeout=4)
      interval: 10s

  # For commands that need the owner: docker compose run --rm owner token list
  owner:
    <<: *pitledger
    profiles: [tools]
    environment:
      PITLEDGER_DB: postgresql://pitledger_owner@db/pitledger
      PITLEDGER_KEY: /var/lib/pitledger/signing.key
      PGPASSWORD: ${OWNER_PASSWORD:?set it in the environment}

networks:
  default:
    ipam:
      config:
        - subnet: ${PITLEDGER_NETWORK:-172.30.80}.0/24
          gateway: ${PITLEDGER_NETWORK:-172.30.80}.1

volumes:
  data:
  key:
