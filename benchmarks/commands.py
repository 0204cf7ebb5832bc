"""Every command and the Python API, on three kinds of log, each small and ten times as large.

python -m benchmarks.commands [DATA_FOLDER]    (without it, only short prompts)
"""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pytest

from benchmarks.logs import agent_records, long_prompts, short_prompts
from benchmarks.tables import header, row
from detectors import PairedDetector
from tests.support.world import DRIFTPANEL, World

# A child's peak memory starts at its parent's, so each command is started from a small process.
METER = """
import resource, subprocess, sys, time
start = time.monotonic()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, time.monotonic() - start, used.ru_maxrss / 1000)
sys.exit(status not in (0, 1))  # 1 is a finding.
"""


class Cost(NamedTuple):
    cpu: float
    seconds: float
    megabytes: float


def measure(*words, **options):
    command = [sys.executable, "-S", "-c", METER, DRIFTPANEL, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


@contextmanager
def world_with(log, records):
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as patch,
        closing(World(Path(folder), patch)) as world,
    ):
        world.write(*islice(log(world), records))
        yield world


def commands(world):
    config = ("-c", world.config_path)
    return {
        "score": ["score", world.log, "--json"],
        "backtest": ["backtest", world.log],
        "redact": ["redact", world.log],
        "init": ["init", world.log, "--out", world.folder / "new.yaml"],
        "plan": ["plan", *config],
        "check": ["check", *config],
        "run --dry-run": ["run", *config, "--dry-run"],
        "run --cycles 5": ["run", *config, "--cycles", 5],
        "status": ["status", *config],
        "incidents": ["incidents", *config],
        "mute": ["mute", *config],
        "report": ["report", *config, "--out", world.folder / "report.html"],
        "compare": ["compare", *config, "main/m", "main/m2"],
        "review": ["review", *config, "--export", world.folder / "review.csv"],
        "drill": ["drill", *config],
        "erase": ["erase", *config, "--record", "r1"],
    }


def costs(log, records):
    with world_with(log, records) as world:
        world.configure(
            privacy={"share_examples": "*"},  # For `review --export`.
            replay={"budget": {"tokens_per_day": 10**9}},
        )
        return {name: measure(*words) for name, words in commands(world).items()}


def paired_detector(replays):
    rng, detector = random.Random(0), PairedDetector(kind="reply")
    words = [f"word{number}" for number in range(500)]
    batch = [(n % 100, (rng.random() < 0.9, " ".join(rng.choices(words, k=60)))) for n in range(replays)]
    start = time.process_time()
    for first in range(0, replays, 20):
        detector.update(batch[first : first + 20])
    return time.process_time() - start


def growth(small, large):
    return f"{small:.1f}, {large:.1f} (×{large / small:.1f})"


def main(data):
    logs = {"short prompts": (short_prompts, 2_000)}
    if data:
        logs["long prompts"] = partial(long_prompts, data=data), 200
        logs["100-turn records"] = partial(agent_records, data=data), 30
    results = [(costs(log, size), costs(log, 10 * size)) for log, size in logs.values()]
    header("CPU-seconds", *(f"{size:,} and {10 * size:,} {name}" for name, (_, size) in logs.items()), "MB")
    for name in results[0][0]:
        cells = (growth(small[name].cpu, large[name].cpu) for small, large in results)
        row(f"`{name}`", *cells, f"{max(large[name].megabytes for _, large in results):.0f}")
    print("\n`PairedDetector` on 2,000 and 20,000 replays:", growth(*map(paired_detector, (2_000, 20_000))))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
