"""The daemon's tripwire on a real llama.cpp server, while another client replays a panel there.

python -m benchmarks.tripwire_llama [QUIET_CYCLES]
"""

import shutil
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from copy import deepcopy
from pathlib import Path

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
WARM_UP, MOST_CYCLES, MOST_REPLAYS = 5, 2, 100
PANEL = prompts_in(UNSEEN)[::3]
# Like a busy host, it keeps many prompts in its cache, and loses some.
SERVER = {"slots": 44, "more_options": ["--slot-prompt-similarity", "0.9", "--cache-ram", "0"]}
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


class Panel:
    """Replays that are both the server's other load, and what the tripwire is measured against."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/v1/chat/completions"
        self.alarm, self.alarmed = DaemonAlarm(), False
        self.turn = self.replays = self.tokens = 0

    def replay_one(self):
        prompt = PANEL[self.turn % len(PANEL)]
        body = {"messages": prompt["messages"], "max_tokens": 40, "temperature": 0.7, "seed": self.turn}
        answer = httpx.post(self.url, json=body, timeout=600).json()
        text, self.turn = answer["choices"][0]["message"]["content"], self.turn + 1
        if not self.alarmed:
            self.replays, self.tokens = self.replays + 1, self.tokens + answer["usage"]["total_tokens"]
            self.alarmed = self.alarm.take_round([(prompt["id"], Reply(passes(prompt, text), text))])

    @contextmanager
    def running(self):
        def replay():
            while not done.is_set():
                self.replay_one()

        done = threading.Event()
        (thread := threading.Thread(target=replay)).start()
        yield
        done.set()
        thread.join()


def trips(world):
    return [row.model for row in world.rows(Tripwire) if row.tripped_at]


def spent(world):
    return {row.model: row.spent for row in world.rows(Tripwire)}


def stay_quiet(world, panel, port, cycles):
    with llama_server(port=port, **SERVER) as url, panel.running():
        endpoints = [
            {"name": m, "base_url": url, "models": [m], "drop_parameters": METHODS[m]} for m in METHODS
        ]
        world.configure(endpoints=endpoints, replay={"per_cycle": 1, "budget": {"tokens_per_day": 10**8}})
        for method in METHODS:
            world.write(world.record("Say yes.", system="Be brief.", model=method, reply="Yes", max_tokens=1))
        world.run(WARM_UP + cycles)
    notices = [each for each in world.rows(Incident) if "tripwire" in each.metrics]
    print(f"\n{cycles} unchanged cycles beside {panel.turn} replays: {len(notices)} trips.")
    print("Methods:", {row.model: row.sensor["method"] for row in world.rows(Tripwire)})


def change(world, panel, port, name):
    size, weights, options = CHANGES[name]
    panel.replays = panel.tokens = 0
    found, settings = {}, SERVER | {"more_options": SERVER["more_options"] + options}
    with llama_server(size, weights, port, **settings):
        with panel.running(), world.daemon() as daemon:
            before = spent(world)
            for number in range(1, MOST_CYCLES + 1):
                daemon.cycle()
                for method in set(trips(world)) - found.keys():
                    found[method] = number, spent(world)[method] - before[method]
        while not panel.alarmed and panel.replays < MOST_REPLAYS:
            panel.replay_one()
    replayed = f"{'' if panel.alarmed else 'over '}{panel.tokens:,} in {panel.replays} replays"
    for method in METHODS:
        cycles, tokens = found.get(method, ("no trip", 0))
        row(
            name,
            method,
            cycles,
            f"{tokens:,.0f}",
            replayed,
            f"{panel.tokens / tokens:.0f}" if tokens else "-",
        )


def main(cycles):
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryDirectory() as saved,
        pytest.MonkeyPatch.context() as patch,
        closing(World(Path(folder), patch)) as world,
    ):
        [port] = free_ports(1)
        stay_quiet(world, panel := Panel(port), port, cycles)
        shutil.copy(database := Path(folder) / "driftpanel.db", saved)
        header("change", "method", "cycles to the trip", "tokens", "the panel's tokens to an alarm", "ratio")
        for name in CHANGES:
            shutil.copy(Path(saved) / database.name, database)
            change(world, deepcopy(panel), port, name)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
