"""The daemon's tripwire on a real llama.cpp server, while another client replays two panels there.

python -m benchmarks.tripwire_llama DATA_FOLDER [QUIET_CYCLES]
"""

import gzip
import json
import shutil
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from copy import deepcopy
from datetime import timedelta
from itertools import cycle, takewhile
from pathlib import Path
from random import Random

import httpx
import pytest

from benchmarks.change.record import HIDDEN
from benchmarks.change.streams import UNSEEN, DaemonAlarm, Reply, passes, prompts_in
from benchmarks.llama_server import llama_server
from benchmarks.tables import header, row
from monitor.store.incidents import Incident
from monitor.store.tripwires import Tripwire
from tests.support.servers import free_ports
from tests.support.world import World

METHODS = {"logprobs": [], "ties": ["logprobs", "top_logprobs"]}  # With the parameters that are dropped.
WARM_UP, MOST_CYCLES, MOST_REPLAYS = 5, 2, 48
PROBES, SLOTS = 12, 48
HIDING = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if loop.first %}" + HIDDEN + "{% endif %}"
    "{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)
CHANGES = {
    "another model (360M for 135M)": ("360M", "Q8_0", []),
    "4-bit weights": ("135M", "Q4_0", []),
    "a hidden system prompt": ("135M", "Q8_0", ["--jinja", "--chat-template", HIDING]),
    "16-bit weights for 8-bit": ("135M", "F16", []),
}


def serve(size, weights, options, port):
    """Each slot caches one prompt."""
    caching = [
        "--slot-prompt-similarity",
        "0.9",
        "--cache-ram",
        "0",
        "--slot-save-path",
        tempfile.gettempdir(),
    ]
    return llama_server(size, weights, port, SLOTS, caching + options, context=1152)


def product_prompts(data):
    """Those of real products' templates that are nearest to their median length."""
    with gzip.open(data / "routes" / "routes.jsonl.gz", "rt") as lines:
        requests = [json.loads(line)["cases"][0]["messages"] for line in lines]
    requests.sort(key=lambda messages: sum(len(message["content"]) for message in messages))
    middle = requests[(len(requests) - PROBES) // 2 :][:PROBES]
    return [{"id": id, "messages": messages, "checks": []} for id, messages in enumerate(middle)]


class Panel:
    """What the tripwire is measured against."""

    def __init__(self, prompts, port, first_slot):
        self.prompts, self.first_slot = prompts, first_slot
        self.url = f"http://127.0.0.1:{port}"
        self.alarm, self.alarmed = DaemonAlarm(), False
        self.turn = self.replays = self.tokens = 0

    def replay_one(self):
        prompt, slot = self.prompts[self.turn % PROBES], self.first_slot + self.turn % PROBES
        body = {"messages": prompt["messages"], "max_tokens": 40, "temperature": 0.7, "seed": self.turn}
        answer = httpx.post(
            f"{self.url}/v1/chat/completions", json=body | {"id_slot": slot}, timeout=600
        ).json()
        text, self.turn = answer["choices"][0]["message"]["content"], self.turn + 1
        if not self.alarmed:
            self.replays, self.tokens = self.replays + 1, self.tokens + answer["usage"]["total_tokens"]
            self.alarmed = self.alarm.take_round([(prompt["id"], Reply(passes(prompt, text), text))])

    def against(self, tokens):
        over = "" if self.alarmed else "over "
        return (
            f"{over}{self.tokens:,} in {self.replays}",
            f"{over}{self.tokens / tokens:.0f}" if tokens else "-",
        )


@contextmanager
def under_load(panels):
    """As on a busy host, the tripwire's prompts share batches with others, and often lose their cache."""

    def load():
        for panel in takewhile(lambda _: not done.is_set(), cycle(panels)):
            panel.replay_one()
            for slot in rng.sample(range(len(panels) * PROBES, SLOTS), 2):
                httpx.post(f"{panel.url}/slots/{slot}?action=erase", timeout=600).raise_for_status()

    done, rng = threading.Event(), Random(0)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(load)
        try:
            yield
        finally:
            done.set()
        running.result()


def trips(world):
    return {row.model: row.tripped_at for row in world.rows(Tripwire)}


def spent(world):
    return {row.model: row.spent for row in world.rows(Tripwire)}


def stay_quiet(world, panels, port, cycles):
    with serve("135M", "Q8_0", [], port) as url, under_load(panels):
        endpoints = [
            {"name": m, "base_url": url, "models": [m], "drop_parameters": METHODS[m]} for m in METHODS
        ]
        world.configure(endpoints=endpoints, replay={"per_cycle": 1, "budget": {"tokens_per_day": 10**8}})
        for method in METHODS:
            world.write(world.record("Say yes.", system="Be brief.", model=method, reply="Yes", max_tokens=1))
        world.run(WARM_UP + cycles)
    notices = [each for each in world.rows(Incident) if "tripwire" in each.metrics]
    print(f"\n{cycles} unchanged cycles beside {sum(p.turn for p in panels)} replays: {len(notices)} trips.")
    print("False alarms of the panels:", sum(panel.alarmed for panel in panels))
    print("Methods:", {row.model: row.sensor["method"] for row in world.rows(Tripwire)})


def change(world, panels, port, name):
    for panel in panels:
        panel.replays = panel.tokens = 0
    found, earlier = {}, trips(world)
    with serve(*CHANGES[name], port):
        with under_load(panels), world.daemon() as daemon:
            before = spent(world)
            for number in range(1, MOST_CYCLES + 1):
                daemon.cycle()
                for method in (m for m, at in trips(world).items() if at != earlier[m] and m not in found):
                    found[method] = number, spent(world)[method] - before[method]
                if len(found) == len(METHODS):
                    break
        for panel in panels if found else ():
            while not panel.alarmed and panel.replays < MOST_REPLAYS:
                panel.replay_one()
    for method in METHODS:
        cycles, tokens = found.get(method, ("no trip", 0))
        row(
            name,
            method,
            cycles,
            f"{tokens:,.0f}",
            *(cell for panel in panels for cell in panel.against(tokens)),
        )


def main(data, cycles):
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryDirectory() as saved,
        pytest.MonkeyPatch.context() as patch,
        closing(World(Path(folder), patch)) as world,
    ):
        [port] = free_ports(1)
        panels = Panel(product_prompts(data), port, 0), Panel(prompts_in(UNSEEN)[::5], port, PROBES)
        stay_quiet(world, panels, port, cycles)
        shutil.copy(database := Path(folder) / "driftpanel.db", saved)
        world.now += timedelta(seconds=1)
        header("change", "method", "cycles", "tokens", "product prompts", "ratio", "short prompts", "ratio")
        for name in CHANGES:
            shutil.copy(Path(saved) / database.name, database)
            change(world, deepcopy(panels), port, name)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("This needs the public data: give its folder.")
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 200)
