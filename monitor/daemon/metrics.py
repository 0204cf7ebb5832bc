"""Prometheus metrics. They are read from the database at each scrape, so every replica gives the same."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlmodel import Session

from monitor.clock import Clock
from monitor.logs.reasons import reason_of
from monitor.store import outbox
from monitor.store.database import DatabaseError, Store
from monitor.store.incidents import open_health_alerts, open_regressions
from monitor.store.intake import IntakeState
from monitor.store.panels import active_pools, active_watches
from monitor.store.spending import DailyCap
from monitor.store.tables import Watch
from monitor.store.tallies import recent_usage

log = logging.getLogger(__name__)

_SCRAPE_SECONDS = 4  # Well within Prometheus's time-out.
_WATCH_LABELS = ("route", "endpoint", "model")


class StoreCollector(Collector):
    def __init__(self, store: Store, cap: DailyCap, clock: Clock) -> None:
        self._store = store
        self._cap = cap
        self._clock = clock
        self._reader = ThreadPoolExecutor(1)

    def collect(self) -> Iterator[Metric]:
        reading, families = self._reader.submit(self._read), []
        try:
            families = reading.result(_SCRAPE_SECONDS)
        except (DatabaseError, TimeoutError):
            reading.cancel()
            log.warning("the database did not answer a scrape of /metrics")
        up = bool(families) and self._store.takes_writes
        yield _gauge("database_up", "1 if the database answered this scrape and takes writes.", up)
        yield from families

    def _read(self) -> list[Metric]:
        with self._store.read() as session:
            return list(self._families(session))

    def _families(self, session: Session) -> Iterator[Metric]:
        incidents = {
            (
                str(each.id),
                watch.route,
                watch.shown_model,
                each.cause,
                "muted" if each.muted_until else each.state,
            ): 1
            for each, watch in open_regressions(session)
        }
        labels = ("incident", "route", "model", "cause", "state")
        yield _gauges("incident_open", "1 for each open regression.", labels, incidents)
        alerts = {(alert.key,): 1 for alert in open_health_alerts(session)}
        yield _gauges("trouble", "1 for each open health alert.", ("key",), alerts)
        now, watches = self._clock(), active_watches(session)
        states = {(w.route, w.endpoint, w.shown_model, w.shown_state(now)[0]): 1 for w in watches}
        yield _gauges("watch_state", "1 for each watch.", (*_WATCH_LABELS, "state"), states)
        yield _gauges("watches", "Watches in each state.", ("stage",), Counter(key[-1:] for key in states))
        yield from _expenses(session, watches, now)

        intake = IntakeState.load(session)
        yield _moment("last_intake", "When the logs were last sampled.", intake.sampled_at)
        rounds = (pool.last_round_at for pool in active_pools(session) if pool.last_round_at)
        yield _moment("last_round", "When a round of replays last finished.", max(rounds, default=None))
        skipped = CounterMetricFamily(
            "driftpanel_records_skipped", "Sampled records left out.", labels=["reason"]
        )
        by_reason: Counter[str] = Counter()
        for name, count in intake.skipped.items():
            by_reason[reason_of(name)] += count
        for reason, count in by_reason.items():
            skipped.add_metric([reason], count)
        yield skipped

        spent = self._cap.spent_today(session) / self._cap.per_day
        yield _gauge(
            "budget_spent_ratio", "The share of today's budget spent; over 1 when savings are used.", spent
        )
        yield _gauge(
            "outbox_pending", "Messages that Slack has not accepted yet.", len(outbox.pending(session))
        )


def _expenses(session: Session, watches: Sequence[Watch], now: datetime) -> Iterator[Metric]:
    labels = {watch.id: (watch.route, watch.endpoint, watch.shown_model) for watch in watches}
    usage = {labels[row.id]: row for row in recent_usage(session, now) if row.id in labels}
    seconds = {watch: row.latency_ms / 1000 / row.replies for watch, row in usage.items()}
    tokens = {watch: row.output_tokens / row.replies for watch, row in usage.items()}
    dollars = {watch: row.usd / row.replies for watch, row in usage.items() if not row.unpriced}
    for name, meaning, values in (
        ("watch_latency_seconds", "The time that a replay takes", seconds),
        ("watch_cost_tokens", "The billed output of a replay, hidden reasoning included", tokens),
        ("watch_cost_usd", "The price of a replay, input included", dollars),
    ):
        yield _gauges(name, f"{meaning}: the mean of the last rounds.", _WATCH_LABELS, values)


def _gauges(name: str, meaning: str, labels: Sequence[str], values: Mapping[Any, float]) -> Metric:
    family = GaugeMetricFamily(f"driftpanel_{name}", meaning, labels=labels)
    for label_values, value in values.items():
        family.add_metric(label_values, value)
    return family


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return _gauges(name, meaning, (), {(): value})


def _moment(name: str, meaning: str, at: datetime | None) -> Metric:
    return _gauges(f"{name}_timestamp_seconds", meaning, (), {(): at.timestamp()} if at else {})
