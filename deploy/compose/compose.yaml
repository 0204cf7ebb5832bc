# A local trial, with throw-away passwords and ports open to this machine only:
#   docker compose -f deploy/compose/compose.yaml up --build
# Then write logs to the topic llm-logs at localhost:9092, and open Grafana at http://localhost:3000.
name: driftpanel

services:
  driftpanel:
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    read_only: true
    tmpfs: [/tmp]
    restart: unless-stopped
    environment:
      DRIFTPANEL_KEY: ${DRIFTPANEL_KEY:?set it to the output of openssl rand -hex 32}
      OPENAI_API_KEY:
      SLACK_WEBHOOK_URL:
    volumes: ["./driftpanel.yaml:/etc/driftpanel/driftpanel.yaml:ro"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]
      interval: 5s
      retries: 24
    depends_on:
      postgres: {condition: service_healthy}
      kafka: {condition: service_healthy}

  kafka:
    image: apache/kafka:4.2.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
    healthcheck:  # Healthy once the topic exists, since driftpanel never creates one.
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 --create --if-not-exists --topic llm-logs
      interval: 15s
      timeout: 30s
      retries: 10

  postgres:
    image: postgres:17
    environment: {POSTGRES_USER: driftpanel, POSTGRES_PASSWORD: trial}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username driftpanel
      interval: 3s
      retries: 20

  # The views exist once the daemon has started. Only then can Grafana's role be given them.
  grafana-role:
    image: postgres:17
    command:
      - psql
      - postgresql://driftpanel:trial@postgres/driftpanel
      - --file=/role.sql
      - --command=ALTER ROLE driftpanel_grafana PASSWORD 'trial'
    volumes: ["../grafana/role.sql:/role.sql:ro"]
    depends_on:
      driftpanel: {condition: service_healthy}

  grafana:
    image: grafana/grafana:12.3.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      DRIFTPANEL_DATABASE_HOST: postgres:5432
      DRIFTPANEL_DATABASE_SSLMODE: disable
      DRIFTPANEL_GRAFANA_PASSWORD: trial
    volumes:
      - ../grafana/datasource.yaml:/etc/grafana/provisioning/datasources/driftpanel.yaml:ro
      - ../grafana/provider.yaml:/etc/grafana/provisioning/dashboards/driftpanel.yaml:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards/driftpanel:ro
    depends_on:
      grafana-role: {condition: service_completed_successfully}

volumes:
  database:
