"""Does paging stay quick as history grows? `python -m benchmarks.oncall`."""

import os
import resource
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlmodel import insert

from monitor.jobs.notify.job import NotifyJob
from monitor.store.tables import Replay
from tests.support.oncall import FENCED, GOOD, Desk, open_desk

ROUTES = [f"route-{number}" for number in range(12)]
PANEL = 20
REPEATS = 5


def fill(desk: Desk, days: int) -> None:
    """Each probe is replayed hourly, and has been fenced for the last three hours."""
    for route in ROUTES:
        watch = desk.watch(route)
        probes = [desk.probe(route, "Total?", [(9, GOOD, None), (1, FENCED, "fenced")]) for _ in range(PANEL)]
        same = {"watch_id": watch, "requested_model": "gpt-4o", "scorer_version": "1", "parameters": {}}
        rows = [
            same
            | {"probe_id": probe, "sent_at": desk.now - timedelta(hours=hours), "verdicts": []}
            | ({"format": 1, "cause": None} if hours > 3 else {"format": 0, "cause": "fenced"})
            for hours in range(days * 24, 0, -1)
            for probe in probes
        ]
        with desk.store.write() as session:
            session.exec(insert(Replay), params=rows)


def cpu_of(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def cpu_of_process(bytecode: str, *arguments: str) -> float:
    """The first run fills the folder `bytecode`, as an installation would."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def measure(days: int) -> dict[str, float]:
    with TemporaryDirectory() as folder, open_desk(Path(folder), os.environ.__setitem__) as desk:
        desk.configure(privacy={"share_examples": ["*"]})
        fill(desk, days)
        pages = []
        for _ in range(REPEATS):
            desk.record(*(desk.finding(route) for route in ROUTES))
            pages.append(cpu_of(desk.deliver))
            desk.record(*(desk.finding(route, "recovered") for route in ROUTES))
            desk.deliver()
        notify = NotifyJob(desk.config, lambda: desk.now)
        listing = ("-c", "from monitor.cli.main import main; main()", "incidents", "-c", str(desk.path))
        libraries = ("-c", "import sqlmodel, typer, yaml, rich.table")
        return {
            "Wording and sending a page of 12 routes": min(pages),
            "An idle look at the outbox": cpu_of(lambda: [notify.is_due(desk.store) for _ in range(500)])
            / 500,
            "`incidents`, start to exit": min(cpu_of_process(folder, *listing) for _ in range(REPEATS)),
            "Importing its libraries alone": min(cpu_of_process(folder, *libraries) for _ in range(REPEATS)),
        }


def main() -> None:
    short, long = measure(1), measure(90)
    print("| CPU time | 1 day of replays | 90 days | ratio |\n| --- | --- | --- | --- |")
    for name in short:
        times = " | ".join(f"{seconds * 1000:.3g} ms" for seconds in (short[name], long[name]))
        print(f"| {name} | {times} | {long[name] / short[name]:.1f} |")


if __name__ == "__main__":
    main()
