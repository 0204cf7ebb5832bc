"""An agent of Google's Agent Development Kit, which always writes spans."""

import asyncio

from google.adk.agents import Agent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.models import Gemini
from google.adk.planners import BuiltInPlanner
from google.adk.runners import InMemoryRunner
from google.genai.types import ThinkingConfig

from ..script import CAP, QUESTION, SYSTEM, THINKING_CAP, Stock, count_stock
from ..tracing import Tracing
from .google_genai import MODEL, THINKING

PLAIN = {"instruction": SYSTEM, "generate_content_config": {"temperature": 0, "max_output_tokens": CAP}}
OPTIONS = {
    "structured": {"output_schema": Stock},
    "tool-loop": {"tools": [count_stock]},
    "reasoning": {
        "planner": BuiltInPlanner(thinking_config=ThinkingConfig(**THINKING)),
        "generate_content_config": {"max_output_tokens": THINKING_CAP},
    },
}


def run(call: str, tracing: Tracing) -> None:
    agent = Agent(
        name="shop", model=Gemini(model=MODEL, base_url=tracing.url), **PLAIN | OPTIONS.get(call, {})
    )
    config = RunConfig(streaming_mode=StreamingMode.SSE if call == "streamed" else StreamingMode.NONE)
    asyncio.run(InMemoryRunner(agent).run_debug(QUESTION, run_config=config, quiet=True))
