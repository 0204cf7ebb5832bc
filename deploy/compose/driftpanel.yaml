# The config of the local trial. As it stands the logs are scored and nothing is replayed: add your endpoint.
database: postgresql://driftpanel:trial@postgres/driftpanel
source:
  kafka: {bootstrap_servers: ["kafka:19092"], topics: [llm-logs]}
  every: 30s
endpoints:
  # It gets only OpenAI's own models. If you reach them through Azure or a gateway, give that address.
  # - name: openai
  #   base_url: https://api.openai.com/v1
  #   api_key_env: OPENAI_API_KEY
alerts:
  # slack: {webhook_url_env: SLACK_WEBHOOK_URL}
  grafana: {url: "http://localhost:3000"}
daemon:
  listen: 0.0.0.0:8080
