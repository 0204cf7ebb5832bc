"""Reads the logs of a real LiteLLM proxy on loopback, and replays them through it.

Install `litellm[proxy]` in an environment of its own, then:

    LITELLM=/path/to/bin/litellm python -m benchmarks.litellm_proxy

The models behind the proxy are stand-ins. With KEEP_LOG set to a path, the proxy's log is copied there.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import yaml

from monitor.config.endpoints import Endpoint
from monitor.config.formats import FormatConfig
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.formats.reader import RecordReader
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.replay.request import ReplayRequest
from monitor.routes.replayable import replayable
from tests.support.provider import Call, Fault, Provider

KEY = "sk-loopback-trial-key-0123456789"
REPLAYS_EACH = 5
LOGGER = """
import json
from litellm.integrations.custom_logger import CustomLogger

class ToFile(CustomLogger):
    async def async_log_success_event(self, kwargs, response_obj, start_time, end_time):
        with open("log.jsonl", "a") as log:
            log.write(json.dumps(kwargs["standard_logging_object"], default=str) + "\\n")

    async_log_failure_event = async_log_success_event

to_file = ToFile()
"""


def proxy_config(provider: Provider) -> dict:
    """One alias over two deployments, and a response cache."""
    chat = [{"model": f"openai/{name}", "api_base": provider.url} for name in ("small-a", "small-b")]
    claude = {"model": "anthropic/claude-sonnet-4-5", "api_base": provider.url.removesuffix("/v1")}
    aliases = [*(("chat-small", each) for each in chat), ("claude", claude)]
    return {
        "model_list": [
            {"model_name": name, "litellm_params": to | {"api_key": "none"}} for name, to in aliases
        ],
        "litellm_settings": {
            "callbacks": ["logger.to_file"],
            "cache": True,
            "cache_params": {"type": "local"},
        },
        "router_settings": {"num_retries": 0},
        "general_settings": {"master_key": KEY},
    }


@contextmanager
def running_proxy(program: str, folder: Path, provider: Provider) -> Iterator[httpx.Client]:
    (folder / "logger.py").write_text(LOGGER)
    (folder / "proxy.yaml").write_text(yaml.safe_dump(proxy_config(provider)))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--config", "proxy.yaml", "--host", "127.0.0.1", "--port", str(port)]
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}/v1", timeout=120, trust_env=False)
    client.headers["authorization"] = f"Bearer {KEY}"
    with subprocess.Popen(command, cwd=folder, env=offline, stdout=sys.stderr) as proxy, client:
        try:
            while proxy.poll() is None and not is_up(client):
                time.sleep(0.5)
            yield client
        finally:
            proxy.terminate()


def is_up(client: httpx.Client) -> bool:
    with suppress(httpx.ConnectError):
        return client.get("/models").is_success
    return False


def send_traffic(client: httpx.Client) -> int:
    def asking(text: str, **fields: object) -> dict:
        return {
            "model": "chat-small",
            "messages": [{"role": "user", "content": text}],
            "max_tokens": 50,
            **fields,
        }

    labelled = asking("Name a colour.", temperature=0.2, user="user-204", metadata={"route": "colours"})
    calls = [
        ("/chat/completions", labelled),
        ("/chat/completions", labelled),  # The cache answers this one.
        ("/chat/completions", asking("Name a fruit.", stream=True)),
        ("/responses", {"model": "chat-small", "instructions": "Be brief.", "input": "Name a river."}),
        ("/messages", asking("Name a tree.", model="claude", system="Be brief.")),
        ("/chat/completions", asking("Fail.")),
    ]
    for path, body in calls:
        client.post(path, json=body)
        time.sleep(1)  # The proxy fills its cache and its log after it answers.
    return len(calls)


def answer(call: Call) -> str | Fault:
    return Fault(400) if call.prompt.last_user_text == "Fail." else f"Reply number {call.number}."


def read(log: Path) -> list[Exchange | Skip]:
    time.sleep(3)
    reader = RecordReader(FormatConfig())
    return [item for line in log.read_bytes().splitlines() for item in reader.read(line, "-")]


def tally(items: list[Exchange | Skip]) -> str:
    counts = Counter(item.reason if isinstance(item, Skip) else "read" for item in items)
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def replay_rows(exchanges: list[Exchange], url: str, provider: Provider) -> Iterator[tuple[str, object]]:
    os.environ["TRIAL_KEY"] = KEY
    requests = [
        ReplayRequest("proxy", e.model, e.api, replayable(e).body, e.streamed) for e in exchanges
    ] * REPLAYS_EACH
    for gateway in ("litellm", None):
        endpoint = Endpoint(
            name="proxy", base_url=url, api_key_env="TRIAL_KEY", gateway=gateway, concurrency=1
        )
        before = len(provider.calls)
        with Replayer([endpoint], MemoryBudget(1e9)) as replayer:
            outcomes = replayer.send_all(requests)
        reached = [call.body["model"] for call in provider.calls[before:]]
        answered = [
            request.model for request, outcome in zip(requests, outcomes, strict=True) if outcome.answer
        ]
        pinned = sum(wanted.endswith(got) for wanted, got in zip(answered, reached, strict=False))
        failures = dict(Counter(outcome.failure.kind.value for outcome in outcomes if outcome.failure))
        yield (
            f"{len(requests)} replays, `gateway: {gateway or 'null'}`",
            f"{len(reached)} reached a model, {pinned} the logged deployment; "
            f"{len(answered)} counted as samples; failures: {failures or 'none'}",
        )


def main() -> None:
    program = shutil.which(os.environ.get("LITELLM", "litellm")) or sys.exit(__doc__)
    with Provider(answer) as provider, tempfile.TemporaryDirectory() as name:
        log = Path(name) / "log.jsonl"
        with running_proxy(program, log.parent, provider) as client:
            sent, items = send_traffic(client), read(log)
            exchanges = [item for item in items if isinstance(item, Exchange)]
            rows = [(f"{sent} application requests, as logged", tally(items))]
            rows += replay_rows(exchanges, str(client.base_url), provider)
            rows.append(("the replays, as logged", tally(read(log)[len(items) :])))
        if kept := os.environ.get("KEEP_LOG"):
            shutil.copy(log, kept)
    print("| step | result |\n| --- | --- |")
    print(*(f"| {step} | {result} |" for step, result in rows), sep="\n")


if __name__ == "__main__":
    main()
