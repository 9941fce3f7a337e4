# One node with its own Redis, MySQL and NATS. It needs three secrets, from the
# environment or a .env file: docs/install.md makes them.
name: seckill

services:
  seckill:
    build:
      context: .
      args:
        COMMIT: ${COMMIT:-}
    restart: unless-stopped
    env_file:
      - path: .env # any other SECKILL_* setting
        required: false
    environment:
      SECKILL_LISTEN: 0.0.0.0:8080
      SECKILL_ADMIN_KEY: ${SECKILL_ADMIN_KEY:?make one with openssl rand -hex 32}
      SECKILL_JWT_SECRET: ${SECKILL_JWT_SECRET:?make one with openssl rand -hex 32}
      SECKILL_MYSQL_DSN: seckill:${MYSQL_PASSWORD:?make one with openssl rand -hex 32}@tcp(mysql:3306)/seckill
      SECKILL_REDIS_URL: redis://redis:6379
      SECKILL_NATS_URL: nats://nats:4222
    ports:
      - ${PUBLISH:-127.0.0.1:8080}:8080
    networks: [default, stores]
    read_only: true
    tmpfs: [/tmp] # for `seckill rehearse`
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s
    depends_on:
      mysql: {condition: service_healthy}
      redis: {condition: service_healthy}
      nats: {condition: service_healthy}

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    environment:
      MYSQL_DATABASE: seckill
      MYSQL_USER: seckill
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?make one with openssl rand -hex 32}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes: ["mysql:/var/lib/mysql"]
    networks: [stores]
    stop_grace_period: 1m
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers on the socket.
      test: [CMD-SHELL, 'MYSQL_PWD="$$MYSQL_PASSWORD" mysql -h 127.0.0.1 -u seckill -e "SELECT 1" seckill']
      interval: 5s
      start_period: 2m

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, "", --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    networks: [stores]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 1m

  nats:
    image: nats:2-alpine
    restart: unless-stopped
    command: [nats-server, --config, /etc/nats/seckill.conf]
    configs:
      - {source: nats, target: /etc/nats/seckill.conf}
    volumes: ["nats:/data"]
    networks: [stores]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 1m

configs:
  nats:
    content: |
      http: "127.0.0.1:8222"
      jetstream {
        store_dir: "/data"
        sync_interval: always
      }

networks:
  stores:
    internal: true

volumes:
  mysql:
  redis:
  nats:
