"""LiteLLM's logs: the standard payload that callbacks get, and the rows of the proxy's spend log."""

import json
import os
import queue
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import litellm
import uvicorn
from litellm.integrations.custom_logger import CustomLogger
from litellm.proxy.proxy_server import app
from litellm.proxy.spend_tracking.spend_tracking_utils import get_logging_payload

from ..loopback import Loopback
from ..script import KEY
from ..tracing import Tracing

ROUTES = {"gpt-*": ("openai", "/v1"), "claude-*": ("anthropic", "")}


class _Log(CustomLogger):
    def __init__(self, server: Loopback, record: Callable[..., dict]) -> None:
        super().__init__()
        self.server, self.record, self.lines = server, record, queue.Queue()
        litellm.callbacks.append(self)

    def log_success_event(self, kwargs, response_obj, start_time, end_time) -> None:
        self.lines.put(json.dumps(self.record(kwargs, response_obj, start_time, end_time), default=str))

    async def async_log_success_event(self, kwargs, response_obj, start_time, end_time) -> None:
        self.log_success_event(kwargs, response_obj, start_time, end_time)

    def take(self) -> list:
        """LiteLLM logs in the background, and some calls twice: waits for each call, then for silence."""
        lines = [self.lines.get(timeout=10) for _ in self.server.sent]
        with suppress(queue.Empty):
            while True:
                lines.append(self.lines.get(timeout=1))
        return [json.loads(line) for line in lines]


def library(server: Loopback, packages: list[str]) -> Tracing:
    return Tracing(server.url, _Log(server, _standard_payload).take)


def proxy(server: Loopback, packages: list[str]) -> Tracing:
    return Tracing(_start_proxy(server.url), _Log(server, _standard_payload).take)


def spend_log(server: Loopback, packages: list[str]) -> Tracing:
    return Tracing(_start_proxy(server.url), _Log(server, get_logging_payload).take)


def _standard_payload(kwargs: dict, *_: object) -> dict:
    return kwargs["standard_logging_object"]


def _start_proxy(provider: str) -> str:
    models = [
        {
            "model_name": name,
            "litellm_params": {"model": f"{vendor}/{name}", "api_base": provider + path, "api_key": KEY},
        }
        for name, (vendor, path) in ROUTES.items()
    ]
    config = Path("litellm.yaml")
    settings = {"master_key": KEY, "store_prompts_in_spend_logs": True}
    config.write_text(json.dumps({"model_list": models, "general_settings": settings}))
    os.environ["CONFIG_FILE_PATH"] = str(config)
    listener = socket.create_server(("127.0.0.1", 0))  # Calls wait in its backlog until the proxy is up.
    # Unlike uvloop, asyncio shows its connections to the hook that keeps them on loopback.
    proxy = uvicorn.Server(uvicorn.Config(app, log_level="warning", loop="asyncio"))
    threading.Thread(target=proxy.run, args=([listener],), daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"
