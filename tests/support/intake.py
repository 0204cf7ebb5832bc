"""Numbered log records, a reader that keeps its position as the daemon does, and ways to weigh an intake."""

import json
import subprocess
import sys
import tracemalloc
from collections import Counter

from monitor.config.source import SourceConfig
from monitor.logs.sources import open_source
from monitor.store.tables import Watch
from monitor.store.tallies import DayTally
from tests.support.world import DRIFTPANEL

# A process inherits the peak of the one that starts it, so a small one stands between.
_PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def numbered(start, end, padding=lambda number: 0):
    return [
        {
            "id": f"r{n}",
            "request": {"model": "m", "messages": [{"role": "user", "content": "Hi" + "!" * padding(n)}]},
        }
        for n in range(start, end)
    ]


def otlp_batch(start, end, padding=lambda number: 4500):
    """256 of these spans come to 1.2 MB."""

    def span(n):
        attributes = {
            "gen_ai.request.model": "m",
            "gen_ai.response.id": f"r{n}",
            "gen_ai.prompt": "Hi" + "!" * padding(n),
            "gen_ai.completion": "Hello",
        }
        pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
        return {"spanId": f"r{n}", "attributes": pairs}

    return {"resourceSpans": [{"scopeSpans": [{"spans": [span(n) for n in range(start, end)]}]}]}


class Intake:
    def __init__(self, **settings):
        self.settings = SourceConfig.model_validate(settings)
        self.position = {}

    def take(self):
        """The numbers of the records sampled. Only the position lasts from one call to the next."""
        self.sample = open_source(self.settings).sample(self.position)
        self.position = json.loads(json.dumps(self.sample.position))
        self.exchanges, self.skipped = self.sample.exchanges_and_skips()
        return [int(exchange.id.removeprefix("r")) for exchange in self.exchanges]


def with_peak(action):
    """The action's result, and the most megabytes that Python held for it at once."""
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def send_megabytes(world, kafka, topic, count, **options):
    """Calls just under the limit, to four partitions. A route names its partition and quarter of time."""
    text = ("Please send two of the kettles that were in the last order. " * 17_000)[:998_000]
    for quarter in range(4):
        for partition in range(4):
            records = (world.record(text, route=f"p{partition}-q{quarter}") for _ in range(count // 16))
            kafka.produce(topic, records, partition=partition, **options)


def run_one_cycle(world):
    """The real command's peak resident megabytes, and the calls scored by partition and by quarter."""
    command = [sys.executable, "-c", _PRINT_PEAK, DRIFTPANEL, "run", "-c", world.config_path, "--cycles", "1"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    routes = {watch.id: watch.route for watch in world.rows(Watch)}
    partitions, quarters = Counter(), Counter()
    for tally in world.rows(DayTally, DayTally.lane == "live"):
        partition, quarter = routes[tally.watch_id].split("-")
        partitions[partition] += tally.replies
        quarters[quarter] += tally.replies
    return int(result.stdout) / 1e6, partitions, quarters
