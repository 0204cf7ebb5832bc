"""Amazon's SDK, with Bedrock Converse."""

import json

import boto3

from ..script import (
    CAP,
    KEY,
    QUESTION,
    SCHEMA,
    SYSTEM,
    THINKING_BUDGET,
    THINKING_CAP,
    TOOL,
    TOOL_SCHEMA,
    count_stock,
)
from ..tracing import Tracing

MESSAGES = [{"role": "user", "content": [{"text": QUESTION}]}]
PLAIN = {
    "modelId": "us.anthropic.claude-haiku-4-5-20251001-v1:0",
    "system": [{"text": SYSTEM}],
    "inferenceConfig": {"temperature": 0, "maxTokens": CAP},
}
FORMAT = {"type": "json_schema", "structure": {"jsonSchema": {"name": "Stock", "schema": json.dumps(SCHEMA)}}}
OPTIONS = {
    "structured": {"outputConfig": {"textFormat": FORMAT}},
    "tool-loop": {"toolConfig": {"tools": [{"toolSpec": TOOL | {"inputSchema": {"json": TOOL_SCHEMA}}}]}},
    "reasoning": {
        "inferenceConfig": {"maxTokens": THINKING_CAP},
        "additionalModelRequestFields": {"thinking": {"type": "enabled", "budget_tokens": THINKING_BUDGET}},
    },
}


def run(call: str, tracing: Tracing) -> None:
    client = boto3.client(
        "bedrock-runtime",
        region_name="us-east-1",
        endpoint_url=tracing.url,
        aws_access_key_id=KEY,
        aws_secret_access_key=KEY,
    )
    options = PLAIN | OPTIONS.get(call, {})
    if call == "streamed":
        list(client.converse_stream(messages=[*MESSAGES], **options)["stream"])
        return
    message = client.converse(messages=[*MESSAGES], **options)["output"]["message"]
    if call == "tool-loop":
        use = message["content"][0]["toolUse"]
        result = {"toolUseId": use["toolUseId"], "content": [{"text": count_stock(**use["input"])}]}
        client.converse(
            messages=[*MESSAGES, message, {"role": "user", "content": [{"toolResult": result}]}], **options
        )
