"""How long the report and each Grafana panel take with 200 watches and 90 days stored.

One watch is seeded through the real tallies, with 30 replays and 30 logged replies an hour, and copied.
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from sqlalchemy import text
from sqlmodel import SQLModel, select

from monitor.clock import utc_now
from monitor.jobs.publish.job import PublishJob
from monitor.store.leases import Leases
from monitor.store.tables import Replay
from monitor.store.tallies import tally_replays
from tests.support import grafana
from tests.support.history import DAY, GOOD, HOUR, History, fenced_from, scorecard
from tests.support.postgres import PostgresServer

WATCHES, PROBES, DAYS, INCIDENTS = 200, 30, 90, 20
# Reports read replay rows only for examples, so the copies get the week's rows and no more.
REPLAY_DAYS = 7
_NEW_KEYS = {
    "watch_id": "watch.id",
    "probe_id": f"probe_id + (watch.id - 1) * {PROBES}",
}


def seed(history: History, now: datetime) -> None:
    start, onset = now - DAYS * DAY, now - DAY
    watches = [history.watch(f"route-{number}", start, PROBES) for number in range(WATCHES)]
    history.replay(watches[0], start, now, fenced_from(onset, share=0.1), every=HOUR, logged=PROBES)
    for watch in watches[:INCIDENTS]:
        history.incident(watch, onset)
    with history.store.write() as session:
        for name in ("round_tally", "day_tally", "slice_tally", "probe_tally", "replay"):
            columns = [
                column.name for column in SQLModel.metadata.tables[name].columns if column.name != "id"
            ]
            values = ", ".join(_NEW_KEYS.get(column, f"source.{column}") for column in columns)
            recent = f"AND sent_at > '{now - REPLAY_DAYS * DAY:%F}'" if name == "replay" else ""
            order = {"replay": "sent_at", "round_tally": "at"}.get(name, "day")  # As a daemon would write.
            copy = f"SELECT {values} FROM {name} source, watch WHERE watch.id > 1 {recent} ORDER BY {order}"
            session.connection().execute(text(f"INSERT INTO {name} ({', '.join(columns)}) {copy}"))
    if history.store.file is None:
        with history.store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))


def time_command(folder: Path, database: str, shared: str) -> str:
    config = folder / "driftpanel.yaml"
    config.write_text(f"database: {database}\nprivacy: {{share_examples: [{shared}]}}")
    command = [
        Path(sys.executable).with_name("driftpanel"),
        "report",
        "-c",
        config,
        "--out",
        folder / "r.html",
    ]
    runs = []
    for _ in range(3):
        before = os.times()
        subprocess.run(command, check=True, capture_output=True)
        _, _, user, system, wall = (end - start for start, end in zip(before, os.times(), strict=True))
        runs.append((user + system, wall))
    return "{:.1f} ({:.1f})".format(*map(min, zip(*runs, strict=True)))


def time_tallies(history: History) -> float:
    """Milliseconds a replay, in a round of 20 watches."""
    with history.store.write() as session:
        replays = session.exec(select(Replay).order_by(text("id DESC")).limit(20 * PROBES)).all()
        cards = [scorecard(GOOD)] * len(replays)
        return (
            min(_seconds(time.process_time, tally_replays, session, replays, cards) for _ in range(3))
            * 1000
            / len(replays)
        )


def print_panel_times(history: History, url: str, now: datetime) -> None:
    with Leases(history.store).take("publish") as lease:
        PublishJob(history.config, lambda: now).run(lease)
    print("\n| Dashboard | Range | Slowest panel | Seconds |\n| --- | --- | --- | --- |")
    with grafana.reader(url) as connection:
        for board, days in (("fleet", 7), ("fleet", DAYS), ("watch", 7), ("watch", DAYS), ("weekly", 7)):
            times = {}
            for (name, title), sql in grafana.shipped_queries().items():
                if name == board:
                    query = grafana.expand(
                        sql, now - days * DAY, now, 3600, route="route-7", model="gpt-4o", watch=8
                    )
                    times[title] = min(
                        _seconds(time.perf_counter, connection.execute, query) for _ in range(3)
                    )
            slowest = max(times, key=times.__getitem__)
            print(f"| {board} | {days} days | {slowest} | {times[slowest]:.2f} |")


def _seconds(clock, function, *arguments) -> float:
    began = clock()
    function(*arguments)
    return clock() - began


def main() -> None:
    now = utc_now()
    print("| Database | CPU (wall) seconds | With examples | Tallies, CPU ms |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch, PostgresServer() as postgres:
        folder = Path(scratch)
        for name, url in (("SQLite", "sqlite:///driftpanel.db"), ("PostgreSQL", postgres.new_database())):
            with History(folder, database=url) as history:
                seed(history, now)
                plain, shared = (time_command(folder, url, routes) for routes in ("", "'*'"))
                print(f"| {name} | {plain} | {shared} | {time_tallies(history):.2f} |", flush=True)
                if name == "PostgreSQL":
                    print_panel_times(history, url, now)


if __name__ == "__main__":
    main()
