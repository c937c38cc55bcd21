# Rankwire on PostgreSQL and Redis:
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose up --build --detach
#   docker compose exec rankwire cat /data/admin.key

services:
  rankwire:
    build: .
    environment:
      RANKWIRE_DATABASE_URL: postgres://rankwire:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/rankwire
      RANKWIRE_REDIS_URL: redis://redis
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - rankwire:/data
    ulimits:
      nofile: 65536
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: rankwire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because during its first start the image listens on a Unix socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=rankwire]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7.2
    # Redis holds nothing that is not in PostgreSQL, so it saves nothing.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  rankwire:
  postgres:
