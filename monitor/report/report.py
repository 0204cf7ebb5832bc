"""Gathers a week's report from the database."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, timedelta
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path

from sqlmodel import Session, col, select

from alerts.report.page import report_page
from alerts.report.values import Example, Report, Review, Slice, Spend, Spread, WatchSummary
from monitor.config import Config
from monitor.report import blind_spots, happenings, sums
from monitor.report.metrics import Metrics
from monitor.report.saving import save_page
from monitor.report.sums import METRICS, Sums, Week
from monitor.routes.permissions import may_share
from monitor.store.checkpoints import load_checkpoint
from monitor.store.database import Store
from monitor.store.incidents import open_health_alerts
from monitor.store.tables import Watch

_VERSIONS = {
    "model": "Served as",
    "fingerprint": "Fingerprint",
    "host": "Host",
    "parameter": "Parameters",
    "scorer": "Scorer",
}
_KINDS = ("type", "complexity", "cause", "length", "latency", "error", *_VERSIONS)
_URGENCY = (
    "incident",
    "worse",
    "suspect",
    "blind",
    "thin",
    "warming up",
    "logs only",
    "steady",
    "retired",
)


def write_report(config: Config, store: Store, out: Path, now: datetime, note: str | None = None) -> None:
    """The seven UTC days up to and including today."""
    with store.read() as session:
        report = gather(session, config, Week.up_to(now), now, note)
    save_page(report_page(report), out)


def gather(session: Session, config: Config, week: Week, now: datetime, note: str | None = None) -> Report:
    in_the_week = select(Watch).where(Watch.first_seen_at < week.end)
    in_the_week = in_the_week.where(col(Watch.retired_at).is_(None) | (col(Watch.retired_at) >= week.start))
    reader = _Reader(session, config, week, now)
    watches = sorted(map(reader.summary, session.exec(in_the_week).all()), key=_urgency)
    measured = {metric.name for watch in watches for metric in watch.metrics}
    return Report(
        start=week.start,
        end=week.end,
        made_at=now,
        watches=watches,
        metrics=[name for name in METRICS if name in measured],
        comparisons=reader.metrics.comparisons,
        troubles=[trouble.problem for trouble in open_health_alerts(session)],
        blind_spots=list(blind_spots.of_intake(session)),
        review=_review(session),
        version=version("driftpanel"),
        note=note,
    )


class _Reader:
    """Asks the database for all watches at once, then deals the answers out."""

    def __init__(self, session: Session, config: Config, week: Week, now: datetime) -> None:
        self._session, self._config, self._week, self._now = session, config, week, now
        self.metrics = Metrics(session, week, config.paging)
        self._slices = sums.slices(session, week, _KINDS)
        self._incidents = happenings.incidents(session, config, week)
        self._events = happenings.events(session, week)

    def summary(self, watch: Watch) -> WatchSummary:
        lane = self.metrics.lane(watch.id)
        slices = {kind: self._slices[watch.id, lane, kind] for kind in _KINDS}
        scored, logged = (self.metrics.totals.get((watch.id, name)) for name in (lane, "live"))
        spend = _spend(self.metrics.totals.get((watch.id, "replay")))
        errors = [row.name for row in self._slices[watch.id, "replay", "error"]]
        return WatchSummary(
            id=watch.id,
            route=watch.route,
            deployment=f"{watch.endpoint}/{watch.model}" if watch.endpoint else watch.model,
            stage=watch.standing(self._now)[0],
            replayed=lane == "replay",
            logged_replies=logged.replies if logged else 0,
            metrics=self.metrics.summaries(watch.id),
            baseline_since=self.metrics.baseline_since.get(watch.id),
            slices={
                "type": _pass_rates(slices["type"]),
                "complexity": [
                    cell._replace(name=_checks(cell.name)) for cell in _pass_rates(slices["complexity"])
                ],
                "cause": [
                    Slice(row.name, row.replies, row.replies / scored.replies)
                    for row in slices["cause"]
                    if scored
                ],
            },
            length=_spread(slices["length"]),
            latency_ms=_spread(slices["latency"]),
            spend=spend,
            findable_drop=self.metrics.findable_drop(watch.id),
            pageable_drop=watch.findable_drop,
            pageable_within=timedelta(hours=watch.findable_hours) if watch.findable_hours else None,
            versions={
                label: [row.name for row in slices[kind]] for kind, label in _VERSIONS.items() if slices[kind]
            },
            incidents=self._incidents[watch.id],
            events=self._events[watch.id],
            failures=self._failures(watch),
            blind_spots=list(blind_spots.of_watch(watch, spend, errors, self._now)),
        )

    def _failures(self, watch: Watch) -> list[Example]:
        if not may_share(self._config, watch.route):
            return []
        causes = [row.name for row in self._slices[watch.id, "replay", "cause"]]
        return happenings.typical_failures(self._session, self._week, watch.id, causes)


def _urgency(watch: WatchSummary) -> tuple[int, float, str, str]:
    harm = max((incident.harm for incident in watch.regressions), default=-1)
    return _URGENCY.index(watch.status), -harm, watch.route.casefold(), watch.deployment


def _pass_rates(cells: Sequence[Sums]) -> list[Slice]:
    return sorted(Slice(cell.name, cell.replies, cell.total / cell.replies) for cell in cells)


def _checks(complexity: str) -> str:
    return {"0": "no checks of its own", "1": "1 check"}.get(complexity, f"{complexity} checks")


def _spread(buckets: Sequence[Sums]) -> Spread | None:
    """Each percentile is the mean of the histogram's bucket that holds it."""
    means = sorted((bucket.total / bucket.replies, bucket.replies) for bucket in buckets)
    ranks = list(accumulate(replies for _, replies in means))
    if not means:
        return None
    return Spread(*(means[bisect_left(ranks, share * ranks[-1])][0] for share in (0.1, 0.5, 0.9)))


def _spend(total: Sums | None) -> Spend:
    if total is None:
        return Spend(0, 0, 0, 0, 0)
    usd = None if total.unpriced else total.usd
    return Spend(total.replies + total.errors, total.errors, total.input_tokens, total.output_tokens, usd)


def _review(session: Session) -> Review | None:
    if not (review := load_checkpoint(session, "review")):
        return None
    low, high = review["interval"]
    return Review(review["reviewed"], review["wrong"], low, high, datetime.fromisoformat(review["at"]))
