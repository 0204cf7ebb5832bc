"""Wrote the files beside it. It runs only in a checkout of release 0.1.0 (commit 57696b5), with its code:

PYTHONPATH=. python make.py FOLDER
"""

import gzip
import re
import shutil
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from monitor.config import load_config
from monitor.incidents.actions import add_mute
from monitor.store.database import open_store
from monitor.store.incidents import Mute
from tests.support.postgres import PostgresServer
from tests.support.world import FENCED, GOOD, World

KEY = "made-up key for the released test databases\n"
CHECKPOINT = "import sqlite3; sqlite3.connect('driftpanel.db').execute('PRAGMA wal_checkpoint(TRUNCATE)')"


def play(folder, database):
    """Three warm routes. `orders` breaks while Slack is down, and `returns` is muted."""
    (folder / "driftpanel.key").write_text(KEY)
    with pytest.MonkeyPatch.context() as patch, closing(World(folder, patch, database)) as world:
        world.now = datetime(2027, 1, 1, tzinfo=UTC)
        for route in ("orders", "returns", "emma-therapy"):
            for n in range(20):
                sender = f"I am Maria Okafor (maria{n}@example.org). " if n % 2 else ""
                text = f"{sender}Send {n + 2} lamps to {route.removeprefix('emma-')}, shelf TK-{n}."
                world.write(world.record(text, route=route, user=f"{route}-user"))
        world.run(10)
        world.provider.script = lambda call: FENCED if "orders" in call.prompt.last_user_text else GOOD
        with world.slack.down():
            world.run(4)
        config = load_config(world.config_path)
        with closing(open_store(config)) as store, store.write() as session:
            mute = Mute(route="returns", deployment="*", until=world.now + timedelta(30), reason="new prompt")
            add_mute(session, config, mute, world.now)
        assert [incident.state for incident in world.regressions()] == ["open"]
        return world.log.read_bytes()


def main(out):
    def save(name, data):
        (out / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))

    (out / "driftpanel.key").write_text(KEY)
    with TemporaryDirectory() as folder:
        save("logs.jsonl", play(Path(folder), "sqlite:///driftpanel.db"))
        subprocess.run([sys.executable, "-c", CHECKPOINT], cwd=folder, check=True)
        save("sqlite.db", Path(folder, "driftpanel.db").read_bytes())
    with TemporaryDirectory() as folder, PostgresServer() as server:
        play(Path(folder), url := server.new_database())
        options = ["--no-owner", "--rows-per-insert=100"]
        dump = subprocess.check_output([shutil.which("pg_dump"), *options, url])
        save("postgresql.sql", re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump))  # Only psql reads those.


if __name__ == "__main__":
    main(Path(sys.argv[1]))
