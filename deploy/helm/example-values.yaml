# Two replicas on PostgreSQL that read a Kafka topic. docs/deploy.md shows how to make the three Secrets.
replicas: 2
keySecret: driftpanel-key
postgresql:
  secret: driftpanel-database
envFromSecrets: [driftpanel]
config:
  source:
    kafka: {bootstrap_servers: ["kafka:9092"], topics: [llm-logs]}
  endpoints:
    # It gets only OpenAI's own models. If you reach them through Azure or a gateway, give that address.
    - name: openai
      base_url: https://api.openai.com/v1
      api_key_env: OPENAI_API_KEY
  replay:
    budget: {tokens_per_day: 2000000}
  alerts:
    slack: {webhook_url_env: SLACK_WEBHOOK_URL}
