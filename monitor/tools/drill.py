"""A drill: an invented model starts to fence its JSON, and the real checks, policy and channels react."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from alerts.slack import messages
from alerts.slack.blocks import Payload
from detectors.checks import score
from detectors.conversation import Reply
from detectors.inference import infer
from detectors.policy import inputs, pool
from detectors.policy.budget import Demand, Funds, allocate
from detectors.policy.settings import Settings
from monitor.clock import Clock
from monitor.config import Config
from monitor.errors import UserError
from monitor.incidents.lifecycle import record_findings
from monitor.incidents.summaries import sharing_all_examples, summarise_page
from monitor.jobs.notify.job import NotifyJob
from monitor.providers import bodies
from monitor.store import outbox
from monitor.store.database import Store, open_store
from monitor.store.incidents import open_regressions
from monitor.store.leases import Leases
from monitor.store.tables import Json, Pool, Probe, Replay, Watch

_MODEL = "drill-model"
_PROBES = 20
_CALM_HOURS = 20
_BROKEN_HOURS = 8  # At most.
_PROMPT = 'Reply with JSON only, with the keys "order" and "status". Where is order {}?'
_REPLY = '{{"order": {}, "status": "shipped"}}'


def run_drill(config: Config, route: str, clock: Clock) -> tuple[Payload, list[str]]:
    """The page, and what went wrong in sending it. The real database is never opened."""
    with _temporary_setup(config) as (config, store):
        notify = NotifyJob(config, clock, drill=True)
        watch = _InventedWatch(config, store, route, clock() - timedelta(hours=_CALM_HOURS + _BROKEN_HOURS))
        for _ in range(_CALM_HOURS):
            watch.play_an_hour(fenced=0.01)
        if not any(watch.play_an_hour(fenced=0.7) for _ in range(_BROKEN_HOURS)):
            raise UserError("a fall of 70 points did not page; lower `paging.min_rate_drop`")
        with store.read() as session:
            page = summarise_page(session, config, open_regressions(session), clock(), drill=True)
        if not config.alerts.slack:
            return messages.opening(page), []
        with Leases(store).take("drill") as lease:
            assert lease  # Nobody else has this database.
            notify.run(lease, flush=True)
        with store.read() as session:
            return messages.opening(page), [each.error for each in outbox.pending(session) if each.error]


@contextmanager
def _temporary_setup(config: Config) -> Iterator[tuple[Config, Store]]:
    """Its examples are invented, so they may be shown, and no dashboard has its data."""
    with TemporaryDirectory(prefix="driftpanel-drill-") as folder:
        slack = config.alerts.slack and config.alerts.slack.model_copy(update={"remind_after": timedelta(7)})
        changes = {
            "database": f"sqlite:///{Path(folder, 'drill.db')}",
            "database_env": None,
            "alerts": config.alerts.model_copy(update={"grafana": None, "slack": slack}),
        }
        config = sharing_all_examples(config).model_copy(update=changes)
        with closing(open_store(config)) as store:
            yield config, store


class _InventedWatch:
    """One watch, with a round of invented replies each simulated hour."""

    def __init__(self, config: Config, store: Store, route: str, now: datetime) -> None:
        self._config, self._store, self._now = config, store, now
        self._random = Random(0)
        self._pool = pool.PoolPolicy()
        self._settings = Settings(panel_size=_PROBES, per_cycle=_PROBES, paced=False, **dict(config.paging))
        self._checklist = infer(bodies.prompt_of("openai-chat", _request(0)))
        where: Json = {"endpoint": "drill", "model": _MODEL}
        with store.write() as session:
            session.add(Pool(id=1, due_at=now, **where))
            session.flush()
            session.add(Watch(id=1, pool_id=1, route=route, first_seen_at=now, last_seen_at=now, **where))
            session.flush()
            session.add_all(_probe(number, now) for number in range(1, _PROBES + 1))
        probes = [inputs.ProbeView(number, "1", 1, now.timestamp()) for number in range(1, _PROBES + 1)]
        self._watch = inputs.WatchView(1, probes)

    def play_an_hour(self, fenced: float) -> bool:
        """Whether the round ended in a regression."""
        self._now += timedelta(hours=1)
        settings, time = self._settings, self._now.timestamp()
        allocation = allocate(settings, [Demand(watch=1, traffic=1, priority=1, cost=1)])
        round_ = self._pool.begin([self._watch], allocation, settings, time, Funds(settings.daily_cap))
        replies = [self._reply(probe.id, fenced) for probe in round_.probes]
        findings = round_.finish([reply for reply, _ in replies], time).findings
        with self._store.write() as session:
            session.add_all(row for _, row in replies)
            record_findings(session, self._config, findings, self._now)
        return any(finding.event == "regression" for finding in findings)

    def _reply(self, probe: int, fenced: float) -> tuple[inputs.ObservedReply, Replay]:
        text = _REPLY.format(1000 + probe)
        if self._random.random() < fenced:
            text = f"```json\n{text}\n```"
        card = score(self._checklist, Reply(text))
        scores: Json = {metric.value: value for metric, value in card.observation.rates.items()}
        row = Replay(
            watch_id=1,
            probe_id=probe,
            sent_at=self._now,
            requested_model=_MODEL,
            scorer_version="1",
            length=card.length,
            cause=card.cause,
            text=text,
            **scores,
        )
        return inputs.ObservedReply(card.observation, text), row


def _request(probe: int) -> Json:
    return {"messages": [{"role": "user", "content": _PROMPT.format(1000 + probe)}]}


def _probe(number: int, now: datetime) -> Probe:
    return Probe(
        id=number,
        watch_id=1,
        revision="1",
        epoch="1",
        api="openai-chat",
        request=_request(number),
        checks={},
        request_hash="",
        created_at=now,
    )
