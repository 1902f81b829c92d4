# In this folder:
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up --detach --build
#   docker compose logs bothy
name: bothy

services:
  bothy:
    build:
      context: ..
      dockerfile: infra/Dockerfile
    environment:
      BOTHY_DATABASE__URL: postgres://bothy@postgres/bothy?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD into infra/.env}
      BOTHY_FILE__SCAN__CLAMD_ADDRESS: unix:///run/clamav/clamd.ctl
      # Behind a TLS proxy, set these two in .env. A proxy on the host has the address of the gateway of the
      # network bothy_default, such as 172.18.0.1.
      BOTHY_HTTP__PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:8080}
      BOTHY_HTTP__TRUSTED_PROXIES: ${TRUSTED_PROXIES:-}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - files:/var/lib/bothy
      - clamd-socket:/run/clamav
    depends_on:
      postgres:
        condition: service_healthy
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    # Above http.shutdown_grace.
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:18
    # Failed statements and their details quote what people wrote.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: bothy
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      # Byte order survives a new C library in the image.
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --lc-ctype=C.UTF-8
    volumes:
      - database:/var/lib/postgresql
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the image first runs a temporary server on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=bothy]
      interval: 2s
      retries: 60
    restart: unless-stopped

  clamav:
    image: clamav/clamav-debian:1.4
    # Starts clamd directly, because clamd.conf here has its own socket.
    entrypoint: [sh, -c]
    command:
      - chown clamav /run/clamav /var/lib/clamav; freshclam; freshclam --daemon & exec clamd --foreground
    init: true
    volumes:
      - ./clamd.conf:/etc/clamav/clamd.conf:ro
      - signatures:/var/lib/clamav
      - clamd-socket:/run/clamav
    healthcheck:
      test: [CMD, test, -S, /run/clamav/clamd.ctl]
      start_period: 10m
    restart: unless-stopped

volumes:
  files:
  database:
  signatures:
  clamd-socket:
