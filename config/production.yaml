# Kafka with a login, two vendors, PostgreSQL, a Slack bot and Grafana.
database_env: DATABASE_URL
source:
  kafka:
    bootstrap_servers: ["kafka-1:9093", "kafka-2:9093"]
    topics: [llm-logs]
    tls: true
    sasl: {mechanism: SCRAM-SHA-512, username: driftpanel, password_env: KAFKA_PASSWORD}
endpoints:
  - name: openai
    base_url: https://api.openai.com/v1
    api_key_env: OPENAI_API_KEY
    models: ["gpt-*"]
  - name: anthropic
    api: anthropic
    base_url: https://api.anthropic.com
    api_key_env: ANTHROPIC_API_KEY
    models: ["claude-*"]
replay:
  budget: {usd_per_month: 300}
routes:
  checkout: {priority: 3, channel: "#payments", mention: [here]}
  "medical-*": {numbers_only: true}
privacy:
  include: {metadata.consent: true}  # A record that does not say is left out.
  share_examples: [support]
alerts:
  slack: {bot_token_env: SLACK_BOT_TOKEN, channel: "#llm-alerts"}
  grafana: {url: "https://grafana.example.com", token_env: GRAFANA_TOKEN, datasource: driftpanel}
daemon:
  listen: 0.0.0.0:8080
  heartbeat_url_env: HEARTBEAT_URL
