"""LiteLLM as a library, given the same requests as the vendors' SDKs."""

import asyncio
import threading
from functools import partial

import litellm

from ..script import KEY
from ..tracing import Tracing
from . import anthropic, openai_chat, openai_responses

# LiteLLM logs from tasks that outlive an asynchronous call, so the loop has to outlive it too.
LOOP = asyncio.new_event_loop()
threading.Thread(target=LOOP.run_forever, daemon=True).start()


def completion(call: str, tracing: Tracing, path: str = "/v1", **overrides: object) -> None:
    openai_chat.talk(partial(litellm.completion, api_base=tracing.url + path, api_key=KEY), call, **overrides)


def responses(call: str, tracing: Tracing) -> None:
    openai_responses.talk(partial(litellm.responses, api_base=f"{tracing.url}/v1", api_key=KEY), call)


def messages(call: str, tracing: Tracing) -> None:
    asyncio.run_coroutine_threadsafe(_messages(call, tracing.url), LOOP).result()


async def _messages(call: str, url: str) -> None:
    create = partial(litellm.anthropic_messages, api_base=url, api_key=KEY, custom_llm_provider="anthropic")
    reply = await create(messages=[*anthropic.MESSAGES], **anthropic.OPTIONS[call])
    if call == "streamed":
        async for _ in reply:
            pass
    if call == "tool-loop":
        [use] = reply["content"]
        await create(
            messages=anthropic.with_result([use], use["id"], use["input"]), **anthropic.OPTIONS[call]
        )
