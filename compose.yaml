# See docs/operator/production.md. Put POSTGRES_PASSWORD, TWENTYFOLD_SECRET_KEY and model keys in .env.
x-twentyfold: &twentyfold
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://twentyfold:${POSTGRES_PASSWORD:?set it in .env}@postgres/twentyfold
    REDIS_URL: redis://redis/0
    # A proxy on this host reaches the site from Docker's own network, not from 127.0.0.1.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
    TWENTYFOLD_SECRET_KEY: ${TWENTYFOLD_SECRET_KEY:?set it in .env}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  site:
    <<: *twentyfold
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["site:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
      start_period: 60s

  worker:
    <<: *twentyfold
    command: [worker]
    deploy: {replicas: 2}
    stop_grace_period: 5m

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: twentyfold
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, twentyfold]
      interval: 5s

  # It holds nothing that the database cannot give back.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  site:
  postgres:
