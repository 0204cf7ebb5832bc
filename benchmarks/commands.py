"""Every command and the Python API, on a small input and on one ten times as large.

python -m benchmarks.commands    (the prompts are the model-written ones in benchmarks/data)
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from detectors import PairedDetector
from tests.support.world import DRIFTPANEL, World

SIZES = (2_000, 20_000)
RECORDS_A_ROUTE = 400
DATA = Path(__file__).with_name("data")
# A child's peak memory starts at its parent's, so each command is started from a small process.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)
"""


def write_log(world, records):
    """Realistic prompts, each made unique, so that no cache of whole requests helps."""
    cases = [json.loads(line) for line in (DATA / "prompts-a.jsonl").read_text().splitlines()]
    cases = [case for case in cases if isinstance(case["good"], str)]
    for number, case in zip(range(records), itertools.cycle(cases)):
        *earlier, last = case["request"]["messages"]
        record = world.record(route=f"route-{number % (records // RECORDS_A_ROUTE)}", reply=case["good"])
        record["request"]["messages"] = [
            *earlier,
            last | {"content": f"{last['content']}\n(Ticket {number})"},
        ]
        world.write(record)


def measure(*words):
    """CPU-seconds and peak megabytes."""
    command = [sys.executable, "-S", "-c", METER, DRIFTPANEL, *map(str, words)]
    return tuple(map(float, subprocess.run(command, check=True, capture_output=True).stdout.split()))


def commands(world):
    config = ("-c", world.config_path)
    return {
        "--help": ["--help"],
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


def paired_detector(replays):
    rng, detector = random.Random(0), PairedDetector(kind="reply")
    words = [f"word{number}" for number in range(500)]
    batch = [(n % 100, (rng.random() < 0.9, " ".join(rng.choices(words, k=60)))) for n in range(replays)]
    start = time.process_time()
    for first in range(0, replays, 20):
        detector.update(batch[first : first + 20])
    return time.process_time() - start


def main():
    results = []
    for records in SIZES:
        with (
            tempfile.TemporaryDirectory() as folder,
            pytest.MonkeyPatch.context() as patch,
            closing(World(Path(folder), patch)) as world,
        ):
            write_log(world, records)
            world.configure(privacy={"share_examples": "*"})  # For `review --export`.
            results.append({name: measure(*words) for name, words in commands(world).items()})
    print(f"| CPU-seconds (peak MB) | {SIZES[0]:,} records | {SIZES[1]:,} records | ratio |")
    print("| --- | --- | --- | --- |")
    for name in results[0]:
        (small, small_mb), (large, large_mb) = (result[name] for result in results)
        costs = f"{small:.2f} ({small_mb:.0f}) | {large:.2f} ({large_mb:.0f})"
        print(f"| `{name}` | {costs} | {large / small:.1f} |")
    small, large = map(paired_detector, SIZES)
    print(f"| `PairedDetector`, as many replays | {small:.2f} | {large:.2f} | {large / small:.1f} |")


if __name__ == "__main__":
    main()
