"""The CPU that reading a record and sending a replay take, beside the least that each could take."""

import json
import multiprocessing
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import httpx

from monitor.config.endpoints import Endpoint
from monitor.config.formats import FormatConfig
from monitor.logs.formats.reader import RecordReader
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.replay.request import ReplayRequest
from tests.support.provider import Provider, Say

SAMPLES = Path(__file__).parents[1] / "tests" / "data" / "logs"
READS = 3000
REPLAYS = 2000
BODY = {"model": "m", "messages": [{"role": "user", "content": "Say hi in two words. " * 20}]}


def cpu_each(action: Callable[[], object], times: int) -> float:
    started = time.process_time()
    for _ in range(times):
        action()
    return (time.process_time() - started) / times


def reading_row(name: str, line: bytes, times: int) -> str:
    reader = RecordReader(FormatConfig())
    records = len(list(reader.read(line, "1")))
    ours = cpu_each(lambda: deque(reader.read(line, "1"), 0), times) / records
    parsing = cpu_each(lambda: json.loads(line), times) / records
    return f"| {name} | {len(line) // records:,} | {1 / ours:,.0f} | {ours / parsing:.1f}x |"


def print_reading() -> None:
    print("| record | bytes | records a CPU-second | CPU against `json.loads` |\n| --- | --- | --- | --- |")
    for name in ("native", "anthropic-messages", "openai-chat-stream", "litellm-proxy", "otel-genai"):
        print(reading_row(name, (SAMPLES / f"{name}.jsonl").read_bytes().splitlines()[0], READS))
    for words in (5_000, 190_000):
        record = {"request": {"messages": [{"role": "user", "content": "word " * words}]}}
        print(reading_row("native, long prompt", json.dumps(record).encode(), 200))


def print_replays(url: str) -> None:
    endpoint = Endpoint(name="main", base_url=url, concurrency=50)
    quick, slow = (ReplayRequest("main", model, "openai-chat", BODY) for model in ("quick", "slow"))
    with Replayer([endpoint], MemoryBudget(1e12)) as replayer, httpx.Client(trust_env=False) as client:
        replayer.send_all([quick] * 100)
        ours = cpu_each(lambda: replayer.send_all([quick] * REPLAYS), 1) / REPLAYS
        bare = cpu_each(lambda: client.post(f"{url}/chat/completions", json=BODY).json(), REPLAYS)
        started = time.monotonic()
        replayer.send_all([slow] * 500)
        waited = time.monotonic() - started
    print("\n| replays | result |\n| --- | --- |")
    print(f"| CPU for one | {ours * 1000:.2f} ms, {ours / bare:.1f}x a bare `httpx` call |")
    print(f"| 500 replies of 1 s each, 50 at a time | {waited / 10:.2f}x the least possible time |")


def main() -> None:
    print_reading()
    provider = Provider(lambda call: Say("Hi there", delay=call.body["model"] == "slow"))
    # In a process of its own, so that its CPU is not counted.
    server = multiprocessing.get_context("fork").Process(target=provider.serve_forever, daemon=True)
    server.start()
    print_replays(provider.url)
    server.terminate()


if __name__ == "__main__":
    main()
