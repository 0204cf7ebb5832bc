"""A database, a Slack stand-in and a clock to tell timelines of incidents with."""

from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import yaml
from sqlmodel import select

from detectors.findings import Change, Finding
from detectors.observation import Metric
from monitor.config import load_config
from monitor.config.base import parse_duration
from monitor.incidents.lifecycle import record_findings
from monitor.jobs.notify.job import NotifyJob
from monitor.store import outbox
from monitor.store.database import open_store
from monitor.store.incidents import all_incidents
from monitor.store.leases import Leases
from monitor.store.tables import Pool, Probe, Replay, Watch
from tests.support.slack import DEFAULT_CHANNEL, SlackStub

GOOD = '{"total": 12}'
FENCED = f"```json\n{GOOD}\n```"


class Desk:
    def __init__(self, folder, database_url, slack, setenv):
        self.slack = slack
        self.now = datetime(2027, 1, 4, 12, tzinfo=UTC)
        self.path = folder / "driftpanel.yaml"
        self.database_url = database_url
        setenv("HOOK", slack.webhook_url)
        setenv("TEAM_HOOK", slack.webhook("#team"))
        setenv("TOKEN", slack.token)
        self.configure()
        self.store = open_store(self.config)

    def configure(self, slack=None, bot=False, **settings):
        """Write a config, as before a restart."""
        as_bot = {"bot_token_env": "TOKEN", "channel": DEFAULT_CHANNEL, "api_url": self.slack.api_url}
        alerts = {"slack": (as_bot if bot else {"webhook_url_env": "HOOK"}) | (slack or {})}
        alerts |= settings.pop("alerts", {})
        self.path.write_text(yaml.safe_dump({"database": self.database_url, "alerts": alerts, **settings}))
        self.config = load_config(self.path)

    def watch(self, route, model="gpt-4o", **columns):
        """The watch's id. It is made if need be, each in a pool of its own, and given `columns`."""
        with self.store.write() as session:
            watch = session.exec(select(Watch).filter_by(route=route, model=model)).first()
            if watch is None:
                session.add(pool := Pool(endpoint="main", model=model, due_at=self.now))
                session.flush()
                seen = {"first_seen_at": self.now, "last_seen_at": self.now, "requests_per_day": 1000}
                watch = Watch(pool_id=pool.id, route=route, endpoint="main", model=model, **seen)
            session.add(watch.sqlmodel_update(columns))
        return watch.id

    def change(self, metric="format", before=0.96, after=0.41, ago="3h", lane="replay"):
        onset = (self.now - parse_duration(ago)).timestamp()
        interval = tuple(after - before + side * abs(after - before) / 6 for side in (-1, 1))
        return Change(Metric(metric), onset, before, after, interval, 300, 90, lane)

    def finding(self, route, event="regression", cause="upstream", model="gpt-4o", changes=None, **more):
        changes = (self.change(),) if changes is None else tuple(changes)
        return Finding(self.watch(route, model), event, cause, changes, **more)

    def record(self, *findings):
        with self.store.write() as session:
            record_findings(session, self.config, findings, self.now)

    def find(self, *arguments, **options):
        """Record one finding, and deliver."""
        self.record(self.finding(*arguments, **options))
        self.deliver()

    def act(self, action, *arguments, **options):
        with self.store.write() as session:
            result = action(session, self.config, *arguments, self.now, **options)
        self.deliver()
        return result

    def probe(self, route, prompt, replies, checks=None):
        """A probe with its history. Each reply is (hours ago, text, cause of failure), then any columns."""
        watch = self.watch(route)
        request = {"messages": [{"role": "user", "content": prompt}]}
        fixed = dict.fromkeys(("revision", "epoch", "request_hash"), "1")
        probe = Probe(watch_id=watch, api="openai-chat", request=request, created_at=self.now, **fixed)
        probe.checks = checks or {}
        with self.store.write() as session:
            session.add(probe)
            session.flush()
            for hours, text, cause, *more in replies:
                scores = {"format": int(cause is None), "length": len(text), "cause": cause, "text": text}
                scores.update(*more)
                sent = {"sent_at": self.now - timedelta(hours=hours), "requested_model": "gpt-4o"}
                session.add(Replay(watch_id=watch, probe_id=probe.id, scorer_version="1", **sent, **scores))
        return probe.id

    def deliver(self, flush=False):
        """Each time with a new job, so that nothing can depend on memory that a restart would lose."""
        notify = NotifyJob(self.config, lambda: self.now, sleep=lambda seconds: self.advance(f"{seconds}s"))
        with Leases(self.store).take("notify") as lease:
            notify.run(lease, flush)

    def advance(self, span):
        self.now += parse_duration(span)

    def wait(self, span):
        self.advance(span)
        self.deliver()

    @property
    def incidents(self):
        with self.store.read() as session:
            return [incident for incident, _ in all_incidents(session)]

    @property
    def pending(self):
        with self.store.read() as session:
            return outbox.pending(session)

    @property
    def titles(self):
        return [post.text.splitlines()[0] for post in self.slack.posts]


@contextmanager
def open_desk(folder, setenv, database_url="sqlite:///driftpanel.db"):
    with SlackStub() as slack:
        desk = Desk(folder, database_url, slack, setenv)
        with closing(desk.store):
            yield desk
