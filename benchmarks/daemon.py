"""The daemon over a long life, with many watches, and on several replicas.

python -m benchmarks.daemon [long|wide|replicas]    (replicas needs PostgreSQL's programs)
"""

import itertools
import multiprocessing
import sys
import tempfile
import time
from collections import deque
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from statistics import median

import pytest
from prometheus_client import REGISTRY

from monitor.store.tables import Pool, Replay
from tests.support.postgres import PostgresServer
from tests.support.provider import Provider, Say
from tests.support.servers import free_ports
from tests.support.world import FENCED, GOOD, SYSTEM, World, wait_for

POLICY = " ".join(f"Rule {n}: keep the warehouse's own product names as they are written." for n in range(30))
AMPLE = {"tokens_per_day": 10**11}


def _provide(port, delay, ready):
    """In a process of its own, so that its time and memory are not counted as the daemon's."""
    replies = itertools.cycle([GOOD] * 16 + [FENCED])
    provider = Provider(lambda call: Say(next(replies), delay=delay), port)
    provider.calls = deque(maxlen=1)
    ready.set()
    provider.serve_forever()


@contextmanager
def installation(delay=0, concurrency=8):
    [port], spawn = free_ports(1), multiprocessing.get_context("spawn")
    provider = spawn.Process(target=_provide, args=(port, delay, ready := spawn.Event()), daemon=True)
    provider.start()
    ready.wait()
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as patch,
        closing(World(Path(folder), patch)) as world,
    ):
        endpoint = {"name": "main", "base_url": f"http://127.0.0.1:{port}/v1", "concurrency": concurrency}
        world.configure(endpoints=[endpoint], replay={"budget": AMPLE, "max_watches": 500})
        yield world
    provider.kill()


def megabytes_resident():
    return REGISTRY.get_sample_value("process_resident_memory_bytes") / 1e6


def long():
    """1,000 cycles, four hours apart, so that the last 460 have a full 90 days of history behind them."""
    print("| after cycle | memory, MB | CPU a cycle, ms | database, MB |\n| --- | --- | --- | --- |")
    with installation() as world, world.daemon() as daemon:
        costs = []
        for cycle in range(1, 1001):
            world.now += timedelta(hours=4)
            for route in ("orders", "returns"):
                world.traffic(20, route=route)
            start = time.process_time()
            daemon.cycle()
            costs.append(time.process_time() - start)
            if cycle % 20 == 0:
                daemon.prepare()  # Applies retention.
            if cycle in (100, 400, 700, 1000):
                size = (world.folder / "driftpanel.db").stat().st_size / 1e6
                cost = median(costs[-50:]) * 1000
                print(f"| {cycle} | {megabytes_resident():.0f} | {cost:.0f} | {size:.1f} |")


def wide():
    print("| watches | memory, MB | CPU a replay, ms | database, MB |\n| --- | --- | --- | --- |")
    for watches in (50, 500):
        with installation() as world:
            world.configure(replay={"panel_size": 10, "per_cycle": 10}, source={"sample_size": 5000})
            for number in range(watches):
                world.traffic(
                    10, route=f"route-{number}", model=f"m{number % 5}", system=f"{POLICY} {SYSTEM}"
                )
            with world.daemon() as daemon:
                daemon.run_cycles(4)
                start, since = time.process_time(), world.now
                world.now += timedelta(hours=1)
                daemon.run_cycles(2)
                cpu, memory = time.process_time() - start, megabytes_resident()
            replays = len(world.rows(Replay, Replay.sent_at >= since + timedelta(hours=1)))
            size = (world.folder / "driftpanel.db").stat().st_size / 1e6
            print(f"| {watches} | {memory:.0f} | {cpu / replays * 1000:.1f} | {size:.0f} |")


def replicas():
    """A provider that takes a second a reply, and more work due than three replicas can do."""
    print("| replicas | replays a second | against the concurrency |\n| --- | --- | --- |")
    concurrency, seconds = 8, 40
    with PostgresServer() as postgres, installation(delay=1, concurrency=concurrency) as world:
        world.configure(database=postgres.new_database(), replay={"panel_size": 4, "per_cycle": 8})
        for model in range(12):
            world.traffic(4, model=f"m{model}")
        with world.daemon() as daemon:
            daemon.cycle()
            before, start = len(world.rows(Replay)), time.monotonic()
            daemon.cycle()
            took = time.monotonic() - start
        ideal = (len(world.rows(Replay)) - before) / concurrency
        world.hurry()
        for count in (1, 3):
            daemons = [world.start() for _ in range(count)]
            wait_for(lambda daemons=daemons: all(any("round" in line for line in d.lines) for d in daemons))
            start = max(pool.last_round_at for pool in world.rows(Pool))
            time.sleep(seconds + 2)
            for daemon in daemons:
                daemon.terminate()
                daemon.wait()
                daemon.lines.clear()
            window = Replay.sent_at.between(start, start + timedelta(seconds=seconds))
            rate = len(world.rows(Replay, window)) / seconds
            print(f"| {count} | {rate:.1f} | {rate / concurrency:.2f} |")
    print(f"\nOne cycle took {took / ideal:.2f} times replays / concurrency seconds.")


if __name__ == "__main__":
    for part in (long, wide, replicas):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
            print()
