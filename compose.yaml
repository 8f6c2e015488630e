# Sextant on PostgreSQL. Put two secrets in .env, beside this file:
#
#   POSTGRES_PASSWORD=...
#   SEXTANT_GATEWAY_AUTH_TOKEN=...
#
# and run `docker compose up -d`. To embed with Ollama instead of the built-in model, add:
#
#   COMPOSE_PROFILES=with-ollama
#   SEXTANT_EMBEDDING_PROVIDER=ollama
name: sextant

services:
  sextant:
    build: .
    restart: unless-stopped
    ports:
      - "${SEXTANT_LISTEN:-127.0.0.1:8080}:8080"
    environment:
      SEXTANT_DATABASE: postgres://sextant@postgres/sextant
      # Apart from the URL, so that it may hold any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      SEXTANT_GATEWAY_AUTH_TOKEN: ${SEXTANT_GATEWAY_AUTH_TOKEN:?set SEXTANT_GATEWAY_AUTH_TOKEN in .env}
      SEXTANT_EMBEDDING_PROVIDER: ${SEXTANT_EMBEDDING_PROVIDER:-builtin}
      SEXTANT_OLLAMA_URL: http://ollama:11434
      SEXTANT_LOG_FORMAT: json
    volumes:
      - sextant:/data
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s

  postgres:
    image: postgres:18-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: sextant
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, sextant]
      interval: 5s
      retries: 20

  ollama:
    profiles: [with-ollama]
    image: ollama/ollama:0.24.0
    restart: unless-stopped
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 5s
      retries: 20

  # Sextant answers from keywords until the model is there.
  ollama-pull:
    profiles: [with-ollama]
    image: ollama/ollama:0.24.0
    command: [pull, nomic-embed-text]
    environment:
      OLLAMA_HOST: ollama:11434
    depends_on:
      ollama:
        condition: service_healthy

volumes:
  sextant:
  postgres:
  ollama:
