"""Each watch's metrics: their level, their course, and how they compare with earlier replies."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from statistics import median_low

from sqlmodel import Session

from alerts.report.values import MetricSummary, Point
from detectors.change.effects import Difference, Moments, level, pair_up, paired_for_report
from detectors.change.minimum_effect import matters, pages
from detectors.findings import Change, Level
from detectors.observation import EXPENSES, Metric
from monitor.config.replay import PagingConfig
from monitor.report.expenses import between_days, expense_moments, mean_level, same_probes
from monitor.report.queries import (
    ProbeTotals,
    Totals,
    daily_expenses,
    moments,
    probe_totals,
    slice_totals,
    timelines,
    watch_totals,
)
from monitor.store.tallies import TALLIED
from monitor.store.weeks import WEEK, Week

REPORTED = (*TALLIED, *EXPENSES)
_REFERENCES = ("last week", "baseline")


class WeekMetrics:
    def __init__(self, session: Session, week: Week, paging: PagingConfig) -> None:
        self._paging = paging
        self.totals = watch_totals(session, week)
        self._timelines = timelines(session, week)
        self._histograms = slice_totals(session, week, EXPENSES)
        self.baseline_since: dict[int, datetime] = {}
        self._differences: dict[tuple[int, Metric, str], Difference] = {}
        last_week = probe_totals(session, Week(week.start - WEEK))
        baselines = probe_totals(session, None, baseline=[True])
        after_baseline = probe_totals(session, week, baseline=[False])
        earlier: dict[tuple[int, str], Week] = {}  # Those that replayed the same probes as this one.
        for watch, this_week in probe_totals(session, week).items():
            self._compare(watch, "last week", last_week[watch], this_week)
            if same_probes(last_week[watch], this_week):
                earlier[watch, "last week"] = Week(week.start - WEEK)
            if first := _first_baseline(baselines[watch], after_baseline[watch]):
                self._compare(watch, "baseline", first, after_baseline[watch])
                self.baseline_since[watch] = min(probe.since for probe in first.values())
                first_week = Week(self.baseline_since[watch])
                of_then = {key: row for key, row in baselines[watch].items() if row.since < first_week.end}
                if first_week.end <= week.start and same_probes(of_then, this_week):
                    earlier[watch, "baseline"] = first_week
        self._compare_expenses(session, earlier, week)

    @property
    def comparisons(self) -> int:
        return len(self._differences)

    def lane(self, watch: int) -> str:
        """Replays where there are any, since only they are a controlled experiment."""
        replays = self.totals.get((watch, "replay"))
        return "replay" if replays and replays.replies else "live"

    def summaries(self, watch: int) -> Iterator[MetricSummary]:
        total = self.totals.get((watch, self.lane(watch)))
        for metric in REPORTED:
            if total and (replies := self._moments(total, metric)).size:
                last_week, baseline = (self._change(watch, metric, reference) for reference in _REFERENCES)
                tested = (last_week, baseline) if pages(metric, self._paging) else ()
                significant = [change for change in tested if change and change.significant]
                yield MetricSummary(
                    metric,
                    _level(metric, replies),
                    last_week,
                    baseline,
                    alarming=[change for change in significant if matters(change, self._paging)],
                    replayed=list(self._points(self._timelines[watch, "replay"], metric)),
                    logged=list(self._points(self._timelines[watch, "live"], metric)),
                )

    def findable_drop(self, watch: int) -> float | None:
        """For the watch's own checks, if it has any, on whichever of them is harder to see."""
        for metrics in ((Metric.CONSTRAINTS, Metric.FORMAT), (Metric.INTACT,)):
            for reference in _REFERENCES:
                found = filter(None, (self._differences.get((watch, name, reference)) for name in metrics))
                if drops := [difference.findable_drop(self.comparisons) for difference in found]:
                    return max(drops) if max(drops) < 1 else None
        return None

    def _compare(self, watch: int, reference: str, before: ProbeTotals, after: ProbeTotals) -> None:
        for metric in TALLIED:
            old, new = ({key: moments(row, metric) for key, row in side.items()} for side in (before, after))
            if difference := paired_for_report(metric, pair_up(old, new)):
                self._differences[watch, metric, reference] = difference

    def _compare_expenses(self, session: Session, earlier: dict[tuple[int, str], Week], week: Week) -> None:
        days = daily_expenses(session, min(each.start for each in (week, *earlier.values())), week.end)
        for (watch, reference), then in earlier.items():
            before, after = ([d for d in days[watch] if w.start <= d.day < w.end] for w in (then, week))
            for metric in EXPENSES:
                if difference := between_days(metric, before, after):
                    self._differences[watch, metric, reference] = difference

    def _change(self, watch: int, metric: Metric, reference: str) -> Change | None:
        difference = self._differences.get((watch, metric, reference))
        return difference.reported(self.comparisons) if difference else None

    def _moments(self, row: Totals, metric: Metric) -> Moments:
        if metric in EXPENSES:
            return expense_moments(row, metric, self._histograms[row.watch_id, row.lane, metric])
        return moments(row, metric)

    def _points(self, runs: Sequence[Totals], metric: Metric) -> Iterator[Point]:
        """Join neighbours until they have enough replies to be worth a point, but keep about twenty."""
        scored = [(run, replies) for run in runs if (replies := self._moments(run, metric)).size]
        fewest = min(max(sum(replies.size for _, replies in scored) // 21, 5), 60)
        first, joined = None, Moments()
        for run, replies in scored:
            first, joined = first or run.first, joined.joined(replies)
            if joined.size >= fewest or run is scored[-1][0]:
                yield Point((first.timestamp() + run.last.timestamp()) / 2, _level(metric, joined))
                first, joined = None, Moments()


def _level(metric: Metric, replies: Moments) -> Level:
    return mean_level(replies) if metric in EXPENSES else level(metric, replies)


def _first_baseline(baselines: ProbeTotals, in_use: ProbeTotals) -> ProbeTotals:
    """The older probes' baselines. A probe that joined after a change would hide that change."""
    known = {key: baselines[key] for key in in_use if key in baselines}
    if not known:
        return {}
    days = [probe.since for probe in known.values()]
    latest = max(min(days) + timedelta(days=6), median_low(days))
    return {key: probe for key, probe in known.items() if probe.since <= latest}
