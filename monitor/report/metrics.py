"""Each watch's metrics: their level, their course, and how they compare with earlier replies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from statistics import median_low

from sqlmodel import Session

from alerts.report.values import Comparison, MetricSummary, Point
from detectors.change.effects import Moments
from monitor.config.replay import PagingConfig
from monitor.report import sums
from monitor.report.minimum_effect import matters
from monitor.report.statistics import Difference, level, paired_difference
from monitor.report.sums import METRICS, Panel, Sums, Week, moments


class Metrics:
    def __init__(self, session: Session, week: Week, paging: PagingConfig) -> None:
        self._paging = paging
        self.totals = sums.totals(session, week)
        self._timelines = sums.timelines(session, week)
        self.baseline_since: dict[int, datetime] = {}
        self._differences: dict[tuple[int, str, str], Difference] = {}
        panels = sums.panels(session, week)
        for watch, panel in panels.this_week.items():
            self._pair(watch, "last week", panels.last_week[watch], panel)
            if first := _first_baseline(panels.baseline[watch], panels.past_baseline[watch]):
                self._pair(watch, "baseline", first, panels.past_baseline[watch])
                self.baseline_since[watch] = min(probe.since for probe in first.values())

    @property
    def comparisons(self) -> int:
        return len(self._differences)

    def lane(self, watch: int) -> str:
        """Replays where there are any, since only they are a controlled experiment."""
        replays = self.totals.get((watch, "replay"))
        return "replay" if replays and replays.replies else "live"

    def summaries(self, watch: int) -> list[MetricSummary]:
        total = self.totals.get((watch, self.lane(watch)))
        return [
            MetricSummary(
                metric,
                level(metric, moments(total, metric)),
                replayed=list(self._points(watch, "replay", metric)),
                logged=list(self._points(watch, "live", metric)),
                last_week=self._comparison(watch, metric, "last week"),
                baseline=self._comparison(watch, metric, "baseline"),
            )
            for metric in METRICS
            if total and moments(total, metric).size
        ]

    def findable_drop(self, watch: int) -> float | None:
        """For the watch's own checks, if it has any, on whichever of them is harder to see."""
        for metrics in (("constraints", "format"), ("intact",)):
            for reference in ("last week", "baseline"):
                found = filter(None, (self._differences.get((watch, name, reference)) for name in metrics))
                if drops := [difference.findable_drop(self.comparisons) for difference in found]:
                    return max(drops) if max(drops) < 1 else None
        return None

    def _pair(self, watch: int, reference: str, before: Panel, after: Panel) -> None:
        for metric in METRICS:
            old, new = ({key: moments(row, metric) for key, row in side.items()} for side in (before, after))
            if difference := paired_difference(metric, old, new):
                self._differences[watch, metric, reference] = difference

    def _comparison(self, watch: int, metric: str, reference: str) -> Comparison | None:
        if not (difference := self._differences.get((watch, metric, reference))):
            return None
        found = difference.comparison(self.comparisons)
        return replace(found, alarming=found.significant and matters(found, self._paging))

    def _points(self, watch: int, lane: str, metric: str) -> Iterator[Point]:
        for run, replies in _merged(self._timelines[watch, lane], metric):
            yield Point((run[0].first.timestamp() + run[-1].last.timestamp()) / 2, level(metric, replies))


def _merged(runs: Sequence[Sums], metric: str) -> Iterator[tuple[list[Sums], Moments]]:
    """Join neighbours until they have enough replies to be worth a point, but keep about twenty points."""
    parts = [moments(run, metric) for run in runs]
    fewest = min(max(sum(part.size for part in parts) // 21, 5), 60)
    joined, replies = [], Moments()
    for run, more in zip(runs, parts, strict=True):
        if more.size:
            joined.append(run)
            replies = Moments(
                replies.size + more.size, replies.total + more.total, replies.squares + more.squares
            )
        if replies.size >= fewest:
            yield joined, replies
            joined, replies = [], Moments()
    if joined:
        yield joined, replies


def _first_baseline(baselines: Panel, in_use: Panel) -> Panel:
    """The older probes' baselines. A probe that joined after a change would hide that change."""
    known = {key: baselines[key] for key in in_use if key in baselines}
    if not known:
        return {}
    days = [probe.since for probe in known.values()]
    latest = max(min(days) + timedelta(days=6), median_low(days))
    return {key: probe for key, probe in known.items() if probe.since <= latest}
