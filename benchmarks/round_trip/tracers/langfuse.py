"""Langfuse's SDK: the spans that it lets through to its server."""

from importlib import import_module

from langfuse import Langfuse
from langfuse.langchain import CallbackHandler

from ..loopback import Loopback
from ..script import KEY
from ..tracing import Tracing
from . import otlp


def start(server: Loopback, packages: list[str]) -> Tracing:
    langfuse = Langfuse(public_key=KEY, secret_key=KEY, base_url=server.url)
    if "openai" in packages:
        import_module("langfuse.openai")  # The import patches OpenAI's SDK.

    def logs() -> list:
        langfuse.flush()
        return otlp.batches(server)

    return Tracing(server.url, logs, callbacks=[CallbackHandler()])
