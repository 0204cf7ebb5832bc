"""The geometry of a metric's chart; `templates/chart.html` draws it."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median

from alerts import phrases
from alerts.report.values import MetricSummary, Point, WatchSummary

LEFT, RIGHT, TOP, BOTTOM = 40, 312, 16, 116  # The plot within a view box of 320 by 136.
_HOUR, _DAY = 3600, 86_400


@dataclass(frozen=True)
class Chart:
    band: str  # Path data, as are the next two.
    line: str
    logged: str
    levels: Sequence[tuple[float, str]]  # Each grid line's height and label.
    times: Sequence[tuple[float, str]]
    incidents: Sequence[tuple[float, float, bool]]  # From, to, and whether the onset is in view.
    events: Sequence[tuple[float, str]]


class Timeline:
    """Places times across the plot: to scale, or evenly where the history is a few bursts."""

    def __init__(self, times: Sequence[float]) -> None:
        times = sorted(set(times))
        self.first, self.last = times[0], times[-1]
        span = self.last - self.first
        gaps = [later - earlier for earlier, later in pairwise(times)] or [0]
        self._even = span < _HOUR or max(gaps) > span / 2
        self._knots = times if self._even else [self.first, self.last]
        self.longest_step = max(_HOUR, span / 8, 3 * median(gaps))  # More is an outage, and breaks the line.

    def x(self, time: float) -> float:
        knots = self._knots
        if len(knots) == 1:
            return (LEFT + RIGHT) / 2
        time = min(max(time, self.first), self.last)
        index = min(bisect_right(knots, time), len(knots) - 1) - 1
        place = index + (time - knots[index]) / (knots[index + 1] - knots[index])
        return round(LEFT + (RIGHT - LEFT) * place / (len(knots) - 1), 1)

    def labels(self) -> list[tuple[float, str]]:
        span = self.last - self.first
        if span > 2 * _DAY and not self._even:
            midnights = range(math.ceil(self.first / _DAY) * _DAY, int(self.last) + 1, _DAY)
            return [(self.x(time), f"{_utc(time):%a}") for time in midnights]
        pattern = "%H:%M:%S" if span < _HOUR else "%a %H:%M"
        return [(self.x(time), f"{_utc(time):{pattern}}") for time in sorted({self.first, self.last})]


def chart(metric: MetricSummary, watch: WatchSummary) -> Chart:
    main, beside = (metric.replayed, metric.logged) if watch.replayed else (metric.logged, ())
    timeline = Timeline([point.at for point in main])
    beside = [point for point in beside if timeline.first - _HOUR <= point.at <= timeline.last + _HOUR]
    floor, ceiling = _range(metric.name, main, beside)

    def trace(run: Sequence[Point], edge: str) -> list[str]:
        places = [(timeline.x(point.at), min(getattr(point.level, edge), ceiling)) for point in run]
        if len(places) == 1:  # A lone point becomes a dash.
            places = [(places[0][0] + reach, places[0][1]) for reach in (-3, 3)]
        scale = (BOTTOM - TOP) / (ceiling - floor)
        return [f"{x:g} {BOTTOM - (value - floor) * scale:.0f}" for x, value in places]

    def line(points: Sequence[Point]) -> str:
        return "".join(f"M{' '.join(trace(run, 'value'))}" for run in _runs(points, timeline))

    def outline(run: Sequence[Point]) -> str:
        return f"M{' '.join(trace(run, 'high') + trace(run, 'low')[::-1])}z"

    heights = ((BOTTOM, floor), ((TOP + BOTTOM) / 2, (floor + ceiling) / 2), (TOP, ceiling))
    events = [(event.at.timestamp(), event.text) for event in watch.events]
    return Chart(
        band="".join(map(outline, _runs(main, timeline))),
        line=line(main),
        logged=line(beside) if len(beside) > 1 else "",
        levels=[(y, phrases.level(metric.name, value)) for y, value in heights],
        times=timeline.labels(),
        incidents=list(_incidents(metric.name, watch, timeline)),
        events=[(timeline.x(time), text) for time, text in events if time >= timeline.first],
    )


def _incidents(metric: str, watch: WatchSummary, timeline: Timeline) -> Iterator[tuple[float, float, bool]]:
    for incident in watch.regressions:
        if any(change.metric == metric for change in incident.changes):
            onset = incident.onset.timestamp()
            end = timeline.x(incident.closed_at.timestamp()) if incident.closed_at else RIGHT
            yield timeline.x(onset), end, onset >= timeline.first


def _range(metric: str, main: Sequence[Point], beside: Sequence[Point]) -> tuple[float, float]:
    """Never so narrow that noise looks like a cliff."""
    values = [point.level.value for point in (*main, *beside)]
    highest = max(*values, *(point.level.high for point in main))
    if phrases.is_amount(metric):
        highest = max(min(highest, 2 * max(values)), 10)
        unit = 10 ** math.floor(math.log10(highest))
        return 0, next(unit * step for step in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if unit * step >= highest)
    if metric == "refusal":
        return 0, max(math.ceil(highest * 5), 1) / 5
    return min(math.floor(min(*values, *(point.level.low for point in main)) * 5), 4) / 5, 1


def _runs(points: Sequence[Point], timeline: Timeline) -> list[list[Point]]:
    runs: list[list[Point]] = []
    for point in points:
        if not runs or point.at - runs[-1][-1].at > timeline.longest_step:
            runs.append([])
        runs[-1].append(point)
    return runs


def _utc(time: float) -> datetime:
    return datetime.fromtimestamp(time, UTC)
