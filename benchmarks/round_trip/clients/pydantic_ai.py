"""Pydantic AI's agent, with its own spans switched on."""

import asyncio

from pydantic_ai import Agent, NativeOutput
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.openai import OpenAIProvider

from ..script import CAP, KEY, QUESTION, SYSTEM, THINKING_CAP, Stock, count_stock
from ..tracing import Tracing

# For each API: the classes, the base URL's path, the usual model and the one that reasons.
MODELS = {
    "openai-chat": (OpenAIChatModel, OpenAIProvider, "/v1", "gpt-4.1", "gpt-5.5"),
    "openai-responses": (OpenAIResponsesModel, OpenAIProvider, "/v1", "gpt-4.1", "gpt-5.5"),
    "anthropic": (AnthropicModel, AnthropicProvider, "", "claude-haiku-4-5", "claude-sonnet-5-5"),
    "gemini": (GoogleModel, GoogleProvider, "", "gemini-3.5-flash", "gemini-3.5-flash"),
}
PLAIN = {"instructions": SYSTEM, "model_settings": {"temperature": 0, "max_tokens": CAP}}
OPTIONS = {
    "structured": {"output_type": NativeOutput(Stock)},
    "tool-loop": {"tools": [count_stock]},
    "reasoning": {"model_settings": {"thinking": "low", "max_tokens": THINKING_CAP}},
}


def run(call: str, tracing: Tracing, api: str) -> None:
    kind, provider, path, usual, reasoner = MODELS[api]
    model = kind(
        reasoner if call == "reasoning" else usual,
        provider=provider(base_url=tracing.url + path, api_key=KEY),
    )
    Agent.instrument_all()
    agent = Agent(model, name="shop", **PLAIN | OPTIONS.get(call, {}))
    asyncio.run(_stream(agent) if call == "streamed" else agent.run(QUESTION))


async def _stream(agent: Agent) -> None:
    async with agent.run_stream(QUESTION) as reply:
        await reply.get_output()
