# The least that watches a log file and pages in Slack.
source:
  file: logs.jsonl
endpoints:
  # It gets only OpenAI's own models. If you reach them through Azure or a gateway, give that address.
  - name: openai
    base_url: https://api.openai.com/v1
    api_key_env: OPENAI_API_KEY
alerts:
  slack: {webhook_url_env: SLACK_WEBHOOK_URL}
