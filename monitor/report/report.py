"""Gathers a week's report from the database."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path

from sqlmodel import Session, col, select

from alerts import phrases
from alerts.html import report_html
from alerts.report import wording
from alerts.report.values import EventSummary, Report, Review, Slice, Spend, WatchSummary
from alerts.values import IncidentSummary, Spread
from monitor.config import Config
from monitor.errors import file_errors
from monitor.incidents.faults import with_faults
from monitor.incidents.summaries import summarise_incident
from monitor.privacy.files import make_private
from monitor.report.examples import MOST_EXAMINED, incident_examples, typical_failures
from monitor.report.metrics import REPORTED, WeekMetrics
from monitor.report.not_watched import intake_limits, watch_limits
from monitor.report.queries import Totals, slice_totals
from monitor.store.checkpoints import load_checkpoint
from monitor.store.database import Store
from monitor.store.incidents import incidents_since, open_health_alerts
from monitor.store.tables import Event, Watch
from monitor.store.weeks import Week

_VERSIONS = {
    "model": "Served as",
    "fingerprint": "Fingerprint",
    "host": "Host",
    "parameter": "Parameters",
    "scorer": "Scorer",
}
_KINDS = ("type", "complexity", "cause", "length", "latency", "error", *_VERSIONS)
_URGENCY = ("incident", "worse", "suspect", "blind", "thin", "warming up", "logs only", "steady", "retired")


def write_report(config: Config, store: Store, out: Path, now: datetime, note: str | None = None) -> None:
    """The seven UTC days up to and including today."""
    with store.read() as session:
        report = gather(session, config, Week.up_to(now), now, note)
    save_html(report_html(report), out)


def save_html(html: str, out: Path) -> None:
    with file_errors(f"write the report to {out}", "choose another path"):
        out.parent.mkdir(parents=True, exist_ok=True)
        make_private(out)
        out.write_text(html, encoding="utf-8")


def gather(session: Session, config: Config, week: Week, now: datetime, note: str | None = None) -> Report:
    in_the_week = select(Watch).where(Watch.first_seen_at < week.end)
    in_the_week = in_the_week.where(col(Watch.retired_at).is_(None) | (col(Watch.retired_at) >= week.start))
    reader = _WeekReader(session, config, week, now)
    watches = sorted(map(reader.summary, session.exec(in_the_week).all()), key=_urgency)
    measured = {metric.name for watch in watches for metric in watch.metrics}
    return Report(
        start=week.start,
        end=week.end,
        made_at=now,
        watches=watches,
        metrics=[name for name in REPORTED if name in measured],
        spend=_spend(list(reader.metrics.totals.values())),
        comparisons=reader.metrics.comparisons,
        health_alerts=[alert.problem for alert in open_health_alerts(session)],
        not_watched=list(intake_limits(session)),
        examples=incident_examples(session, config, reader.incidents),
        review=_review(session),
        version=version("driftpanel"),
        config_path=str(config.path.absolute()),
        note=note,
    )


class _WeekReader:
    """Asks the database for all watches at once, then sums up each."""

    def __init__(self, session: Session, config: Config, week: Week, now: datetime) -> None:
        self._session, self._config, self._week, self._now = session, config, week, now
        self.metrics = WeekMetrics(session, week, config.paging)
        self._slices = slice_totals(session, week, _KINDS)
        self.incidents = _incidents(session, week, now)
        self._incidents = defaultdict(list)
        for incident in self.incidents:
            self._incidents[incident.watch_id].append(incident)
        self._events = defaultdict(list)
        for event in session.exec(select(Event).where(week.holds(Event.at)).order_by(col(Event.at).desc())):
            self._events[event.watch_id].append(EventSummary(event.at, wording.event(event.kind, event.text)))

    def summary(self, watch: Watch) -> WatchSummary:
        lane = self.metrics.lane(watch.id)
        slices = {kind: self._slices[watch.id, lane, kind] for kind in _KINDS}
        scored, logged = (self.metrics.totals.get((watch.id, name)) for name in (lane, "live"))
        spend = _spend([replayed] if (replayed := self.metrics.totals.get((watch.id, "replay"))) else [])
        errors = [row.name for row in self._slices[watch.id, "replay", "error"]]
        causes = [row.name for row in self._slices[watch.id, "replay", "cause"]]
        return WatchSummary(
            id=watch.id,
            route=watch.route,
            deployment=f"{watch.endpoint}/{watch.shown_model}" if watch.endpoint else watch.shown_model,
            state=watch.shown_state(self._now)[0],
            replayed=lane == "replay",
            logged_replies=logged.replies if logged else 0,
            metrics=list(self.metrics.summaries(watch.id)),
            baseline_since=self.metrics.baseline_since.get(watch.id),
            slices={
                "type": _pass_rates(slices["type"]),
                "complexity": _pass_rates(slices["complexity"], phrases.complexity),
                "cause": [
                    Slice(c.name, c.replies, c.replies / scored.replies) for c in slices["cause"] if scored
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
            failures=typical_failures(self._session, self._config, self._week, watch, causes),
            not_watched=list(watch_limits(watch, spend, errors, self._now)),
        )


def _urgency(watch: WatchSummary) -> tuple[bool, int, float, str, str]:
    rank, harm = _URGENCY.index(watch.status), max(map(_harm, watch.regressions), default=-1)
    return not watch.needs_attention, rank, -harm, watch.route.casefold(), watch.deployment


def _incidents(session: Session, week: Week, now: datetime) -> list[IncidentSummary]:
    """Open ones first, then the worst."""
    found = [summarise_incident(*row, now) for row in incidents_since(session, week.start)]
    found.sort(key=lambda each: (bool(each.closed_at), -_harm(each), each.route.casefold(), each.onset))
    found = [incident for incident in found if incident.opened_at < week.end]
    regressions = [place for place, each in enumerate(found) if each.severity == "regression"]
    for place in regressions[:MOST_EXAMINED]:
        # No words of a reply, since a week's conclusions are kept for good and shown in Grafana.
        found[place] = with_faults(session, found[place], shows_text=False)
    return found


def _harm(incident: IncidentSummary) -> float:
    """The largest move of a rate. Any of those outranks a change of an amount."""
    return max((abs(each.move) for each in incident.changes if not phrases.is_amount(each.metric)), default=0)


def _pass_rates(rows: Sequence[Totals], name: Callable[[str], str] = str) -> list[Slice]:
    in_order = sorted(rows, key=lambda row: row.name)
    return [Slice(name(row.name), row.replies, row.total / row.replies) for row in in_order]


def _spread(buckets: Sequence[Totals]) -> Spread | None:
    """Each percentile is the mean of the histogram's bucket that holds it."""
    means = sorted((bucket.total / bucket.replies, bucket.replies) for bucket in buckets)
    ranks = list(accumulate(replies for _, replies in means))
    if not means:
        return None
    return Spread(*(means[bisect_left(ranks, share * ranks[-1])][0] for share in (0.1, 0.5, 0.9)))


def _spend(totals: Sequence[Totals]) -> Spend:
    return Spend(
        replays=sum(row.replies + row.errors for row in totals if row.lane == "replay"),
        errors=sum(row.errors for row in totals),
        input_tokens=sum(row.input_tokens for row in totals),
        output_tokens=sum(row.output_tokens for row in totals),
        usd=None if any(row.unpriced for row in totals) else sum(row.usd for row in totals),
    )


def _review(session: Session) -> Review | None:
    if not (review := load_checkpoint(session, "review")):
        return None
    low, high = review["interval"]
    return Review(review["reviewed"], review["wrong"], low, high, datetime.fromisoformat(review["at"]))
