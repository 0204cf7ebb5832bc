"""A silent change on a real model server: llama.cpp's weights are swapped under one alias in mid-run.

python -m benchmarks.llama    (needs micromamba; downloads SmolLM2 from huggingface.co)
"""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.llama_server import ALIAS, llama_server
from monitor.store.tables import Replay
from monitor.tools.demo.provider import recorded_prompts
from tests.support.servers import free_ports
from tests.support.world import World

BEFORE, AFTER = ("360M", "Q8_0"), ("135M", "Q4_0")
PROBES, STEADY_CYCLES, MOST_CHANGED_CYCLES = 12, 12, 6


def free_text(prompt):
    return {"temperature": 0.7}


def structured(prompt):
    """The server enforces the schema, so the format cannot break and only the values can."""
    [check] = prompt["checks"]
    fields = {key: {"type": "string", "maxLength": 24} for key in check.get("keys", ())}
    fields = fields or {"label": {"enum": check["options"]}}
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    return {
        "temperature": 0,
        "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": schema}},
    }


def swap(world, parameters):
    [port] = free_ports(1)
    prompts = [prompt for prompt in recorded_prompts() if prompt["route"] in ("classify", "extract")]
    for prompt in prompts:
        request = {"model": ALIAS, "messages": prompt["messages"], "max_tokens": 48} | parameters(prompt)
        world.write({"route": prompt["route"], "request": request})
    with llama_server(*BEFORE, port) as url:
        world.configure(
            endpoints=[{"name": "llama", "base_url": url, "concurrency": 1}],
            replay={"panel_size": PROBES, "per_cycle": PROBES},
        )
        world.run(STEADY_CYCLES)
    steady, false_alerts = len(world.rows(Replay)), len(world.pages())
    cycles = 0
    with llama_server(*AFTER, port):
        while len(world.pages()) == false_alerts and cycles < MOST_CHANGED_CYCLES:
            world.run(1)
            cycles += 1
    replays = world.rows(Replay)
    names = {(replay.served_model, replay.fingerprint) for replay in replays}
    print(f"\n| {parameters.__name__} | |\n| --- | --- |")
    print(f"| swap | {' '.join(BEFORE)} to {' '.join(AFTER)} |")
    print(f"| distinct served names and fingerprints | {len(names)} |")
    print(f"| pages in {STEADY_CYCLES} steady cycles ({steady} replays) | {false_alerts} |")
    print(f"| cycles and replays after the swap | {cycles}, {len(replays) - steady} |")
    print(f"| pages after the swap | {len(world.pages()) - false_alerts} |")
    print(f"| metrics | {[incident.metrics for incident in world.regressions()]} |")
    print("", *(post.text for post in world.slack.posts), sep="\n")


if __name__ == "__main__":
    for parameters in (structured, free_text):
        with (
            tempfile.TemporaryDirectory() as folder,
            pytest.MonkeyPatch.context() as patch,
            closing(World(Path(folder), patch)) as world,
        ):
            swap(world, parameters)
