"""A whole installation on a fast clock: a log, a provider, Slack, a database and the daemon."""

import itertools
import json
import random
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml
from sqlmodel import select, update

from monitor.config import load_config
from monitor.daemon.daemon import Daemon
from monitor.report.report import gather
from monitor.store.database import open_store
from monitor.store.incidents import Incident
from monitor.store.leases import LeaseRow
from monitor.store.panels import active_pools
from monitor.store.weeks import Week
from monitor.tools.status import status_rows
from tests.support.forks import run_forked
from tests.support.provider import Provider
from tests.support.slack import SlackStub

DRIFTPANEL = str(Path(sys.executable).with_name("driftpanel"))
SYSTEM = 'Reply only with a JSON object with the keys "item" and "count".'
GOOD = '{"item": "kettle", "count": 2}'
FENCED = f"```json\n{GOOD}\n```"
PRICE = {"input": 150, "output": 400}
ITEMS = ["kettle", "lamp", "chair", "blender", "backpack", "pillow", "toaster", "helmet"]


def driftpanel(*words, **options):
    """Run the real command in a process of its own. With `options`, that is the installed script."""
    words = list(map(str, words))
    if not options:
        return run_forked(words)
    return subprocess.run([DRIFTPANEL, *words], capture_output=True, text=True, timeout=300, **options)


def json_lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def wait_for(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


class Schedule:
    """Stands in for the timer alone: it asks the daemon's own jobs, and skips the time when none is due."""

    def __init__(self, world, daemon):
        self._world, self._daemon = world, daemon
        self._asked_at = {}

    def run(self, hours, each_hour=lambda: None, step=timedelta(hours=1)):
        world = self._world
        end = world.now + timedelta(hours=hours)
        while world.now < end:
            each_hour()
            step_end = min(world.now + step, end)
            while world.now < step_end:
                self._ask_jobs()
                with self._daemon.store.read() as session:
                    due = min((pool.due_at for pool in active_pools(session)), default=step_end)
                world.now = min(max(due, world.now + timedelta(minutes=1)), step_end)

    def _ask_jobs(self):
        now = self._world.now
        for place, (period, work) in enumerate(self._daemon.schedule()):
            if place not in self._asked_at or now - self._asked_at[place] >= period:
                self._asked_at[place] = now
                work()
                self._daemon.rounds.wait()


class World:
    def __init__(self, folder, monkeypatch, database="sqlite:///driftpanel.db"):
        self.folder = folder
        self.log = folder / "logs.jsonl"
        self.log.touch()
        (folder / "driftpanel.key").write_text("a fixed key, so that surrogates do not vary by chance")
        self.config_path = folder / "driftpanel.yaml"
        self.now = datetime.now(UTC)
        self.random = random.Random(0)
        self._serials = itertools.count()
        self._stack = ExitStack()
        self.provider = self._stack.enter_context(Provider(lambda call: GOOD))
        self.slack = self._stack.enter_context(SlackStub())
        monkeypatch.setenv("SLACK_WEBHOOK_URL", self.slack.webhook_url)
        self.settings = {
            "database": database,
            "source": {"file": "logs.jsonl"},
            "endpoints": [{"name": "main", "base_url": self.provider.url, "retries": 0}],
            "replay": {"panel_size": 8, "per_cycle": 16},
            "alerts": {"slack": {"webhook_url_env": "SLACK_WEBHOOK_URL"}},
        }
        self.configure()

    def close(self):
        self._stack.close()

    def configure(self, **sections):
        """Merge these into the config, one level deep."""
        for name, section in sections.items():
            old = self.settings.get(name)
            self.settings[name] = old | section if isinstance(old, dict) else section
        self.config_path.write_text(yaml.safe_dump(self.settings))

    def record(self, text=None, *, route="orders", system=SYSTEM, reply=GOOD, model="m", **request):
        serial = next(self._serials)
        text = text or f"Please send {serial + 2} of the {self.random.choice(ITEMS)}."
        messages = [{"role": "system", "content": system}, {"role": "user", "content": text}]
        choice = {"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
        return {
            "id": f"r{serial}",
            "time": self.now.isoformat(),
            "route": route,
            "request": {"model": model, "messages": messages, "max_tokens": 100, **request},
            "response": {"model": model, "choices": [choice]},
        }

    def write(self, *records):
        with self.log.open("a") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in records)

    def traffic(self, count=20, **shape):
        self.write(*(self.record(**shape) for _ in range(count)))

    @contextmanager
    def daemon(self, paced=False):
        config = load_config(self.config_path)
        store = open_store(config)
        with Daemon(config, store, paced=paced, clock=lambda: self.now) as daemon:
            daemon.prepare()
            yield daemon
        store.close()

    def run(self, cycles=1, before_each=lambda: None, step=timedelta(hours=1)):
        """Start the daemon, run these cycles, and stop it."""
        with self.daemon() as daemon:
            for _ in range(cycles):
                self.now += step
                before_each()
                daemon.cycle()

    def as_in_production(self, usd_per_month=30):
        """Hourly cycles, a budget in dollars, and sizes that follow from it. A replay costs about a cent."""
        self.now = datetime(2027, 1, 4, 9, tzinfo=UTC)
        self.settings["replay"] = {"budget": {"usd_per_month": usd_per_month}}
        self.settings["endpoints"][0]["prices"] = {"m*": PRICE}
        self.configure()

    @contextmanager
    def schedule(self):
        with self.daemon(paced=True) as daemon:
            yield Schedule(self, daemon)

    def serve(self, hours, each_hour=lambda: None):
        """Start the daemon, and run its own schedule on the world's clock for so long."""
        with self.schedule() as schedule:
            schedule.run(hours, each_hour)

    def hourly(self, *routes, count=6, **shape):
        """For `serve`: traffic on these routes, whose text names the route."""

        def write():
            for route in routes or ["orders"]:
                texts = (f"Send {self.random.randrange(10**4)} lamps to {route}." for _ in range(count))
                self.write(*(self.record(text, route=route, **shape) for text in texts))

        return write

    def status(self):
        """By route, what `status` would show at the world's time."""
        with closing(open_store(load_config(self.config_path))) as store, store.read() as session:
            return {each.route: each for each in status_rows(session, self.now)}

    def reported_spend(self):
        config = load_config(self.config_path)
        with closing(open_store(config)) as store, store.read() as session:
            return gather(session, config, Week.up_to(self.now), self.now).spend

    def states(self):
        return {route: each.state for route, each in self.status().items()}

    def health_posts(self):
        """Each health message so far: `alert` or `all clear`, and its text."""
        kinds = {"needs attention": "alert", "problem is fixed": "all clear"}
        texts = [post.text for post in self.slack.posts]
        return [(kind, text) for text in texts for words, kind in kinds.items() if words in text]

    def pages(self):
        red = (post for post in self.slack.posts if post.text.startswith("🔴"))
        return [post for post in red if "Still open" not in post.text]

    def start(self, *command, **options):
        """The real daemon as a process, which is killed when the world ends. Its log gathers in `.lines`."""
        command = command or (DRIFTPANEL, "run", "-c", self.config_path)
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        process.lines = []
        self._stack.callback(lambda: print(*process.lines[-30:], sep=""))  # Shown if the test fails.
        threading.Thread(target=process.lines.extend, args=(process.stderr,), daemon=True).start()
        return process

    def hurry(self):
        """Cycles of a second, for a daemon on the real clock."""
        self.configure(source={"every": "1s"}, replay={"every": "1s", "budget": {"tokens_per_day": 10**10}})

    def warm_up(self, *routes):
        for route in routes or ["orders"]:
            self.traffic(route=route)
        self.run(8)

    def command(self, name, *words):
        return driftpanel(name, "-c", self.config_path, *words)

    def rows(self, table, *conditions):
        with closing(open_store(load_config(self.config_path))) as store, store.read() as session:
            return session.exec(select(table).where(*conditions)).all()

    def let_leases_expire(self):
        """In place of waiting half a minute."""
        with closing(open_store(load_config(self.config_path))) as store, store.write(alone=False) as session:
            session.exec(update(LeaseRow).values(expires=0))

    def regressions(self):
        return self.rows(Incident, Incident.severity == "regression")

    def stored_bytes(self):
        """Everything in the database: SQLite's files with their free pages, or each row of PostgreSQL's."""
        with closing(open_store(load_config(self.config_path))) as store:
            if store.file:
                # In another process: closing one of SQLite's files here would drop this one's locks on it.
                files = self.folder.glob(f"{store.file.name}*")
                return subprocess.run(["cat", *files], capture_output=True, check=True).stdout
            with store.engine.connect() as connection:
                run = connection.exec_driver_sql
                tables = run("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").scalars().all()
                rows = [run(f'SELECT * FROM "{name}"').all() for name in tables]
        return repr([tuple(row) for table in rows for row in table]).encode()
