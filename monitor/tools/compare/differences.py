"""Paired differences between two sides, over all probes and in slices, and which are regressions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from alerts.compare.values import ALL, SliceChange
from detectors.change.effects import Difference, Moments, pair_up, paired_for_report, scaled
from detectors.change.minimum_effect import matters, pages
from detectors.observation import AMOUNTS, EXPENSES, Metric
from detectors.policy.probe_habits import allowance_for_wavering
from monitor.config import Config
from monitor.config.replay import PagingConfig
from monitor.replay.outcome import FailureKind
from monitor.store.tallies import complexity_of, passes_by_type
from monitor.tools.compare.habits import PairedTrials
from monitor.tools.compare.tasks import Trial

Cell = tuple[str, str, Metric]  # What the probes are sliced by, the slice, and the metric.
CellTotals = dict[Cell, dict[int, Moments]]  # For each probe.

_SLICINGS = (ALL, "route", "dimension", "type", "complexity")
_METRICS = (Metric.PASS_RATE, *Metric)


def cell_totals(trials: Iterable[Trial]) -> CellTotals:
    values: dict[Cell, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        for cell, value in _values(trial):
            values[cell][trial.task.probe].append(value)
    return {cell: {probe: Moments.of(own) for probe, own in found.items()} for cell, found in values.items()}


def _values(trial: Trial) -> Iterator[tuple[Cell, float]]:
    card, failure, task = trial.card, trial.outcome.failure, trial.task
    # Any other failure says nothing about the model.
    if failure and failure.kind is not FailureKind.REJECTED:
        return
    metrics: dict[Metric, float] = {Metric.REJECTED: card is None}
    if card:
        metrics |= card.observation.rates
        passed = all(result.metric is Metric.JUDGED for result in card.failures)
        metrics |= {Metric.PASS_RATE: passed, Metric.LENGTH: scaled(Metric.LENGTH, card.length)}
        metrics |= {metric: scaled(metric, amount) for metric, amount in trial.outcome.expenses.items()}
        if not task.dimension:
            yield ("complexity", complexity_of(card), Metric.PASS_RATE), passed
        yield from ((("type", kind, Metric.PASS_RATE), met) for kind, met in passes_by_type(card).items())
    for metric, value in metrics.items():
        yield (ALL, "", metric), value
        yield ("route", task.route, metric), value
        if task.dimension and metric in (Metric.PASS_RATE, Metric.JUDGED):
            yield ("dimension", task.dimension, metric), value


def slice_changes(paired: PairedTrials, config: Config, share: float) -> list[SliceChange]:
    """Together they spend `share` of the chance of a false alarm: half on the totals, half on the slices."""
    old, new = cell_totals(paired.old), cell_totals(paired.new)
    found, paging, allowed = _differences(old, new), config.paging, _allowed(config)
    # Where every reply on both sides came out alike no alarm is possible, so nothing is spent there.
    tested = [
        by
        for (by, _, metric), d in found.items()
        if metric not in allowed and not (d.before == d.after and d.before in (0, 1))
    ]
    totals = tested.count(ALL)
    slices = len(tested) - totals
    rows = []
    for (by, name, metric), difference in found.items():
        among = math.ceil(max(totals if by == ALL else slices, 1) * (2 if slices else 1) / share)
        change = difference.reported(among)
        harmful = matters(change, paging)
        if harmful and metric is Metric.ANSWERS:  # As for a page: coin flips can land one way for hours.
            wavered = [paired.wavering.get(probe, False) for probe in old[by, name, metric]]
            harmful = -change.move >= paging.min_answers_drop + allowance_for_wavering(wavered)
        if harmful and metric == Metric.LENGTH:
            # Replies that pass more often are an improvement, though their length moves with it.
            harmful = not any(
                _improved(found.get((*at, Metric.PASS_RATE)), paging) for at in ((by, name), (ALL, ""))
            )
        findable = (change.interval[1] - change.interval[0]) / 2
        if metric not in AMOUNTS:
            findable = max(findable, difference.findable_drop(among))
        rows.append(SliceChange(by, name, change, harmful, metric not in allowed, findable))
    return rows


def _allowed(config: Config) -> set[Metric]:
    """The metrics that are shown, and cannot fail the gate."""
    settings = config.compare
    allowed = {metric: not pages(metric, config.paging) for metric in EXPENSES}
    allowed |= {Metric.ANSWERS: settings.allow_changed_answers, Metric.SHAPE: settings.allow_changed_shape}
    return {metric for metric, is_allowed in allowed.items() if is_allowed}


def _improved(pass_rate: Difference | None, paging: PagingConfig) -> bool:
    if pass_rate is None:
        return False
    return pass_rate.reported().interval[0] > 0 and pass_rate.move >= paging.min_rate_drop


def _differences(old: CellTotals, new: CellTotals) -> Mapping[Cell, Difference]:
    """Without the cells that could say nothing new, since each one widens the intervals of the rest."""
    cells = sorted(old.keys() & new.keys(), key=_order)
    values = {by: {name for other, name, _ in cells if other == by} for by in ("route", "complexity")}
    found = {}
    for cell in cells:
        by, _, metric = cell
        difference = paired_for_report(metric, pair_up(old[cell], new[cell]))
        if difference is None or len(values.get(by, ())) == 1:
            continue
        if metric != Metric.REJECTED or difference.before or difference.after:
            found[cell] = difference
    return found


def _order(cell: Cell) -> tuple[int, str, int]:
    return _SLICINGS.index(cell[0]), cell[1], _METRICS.index(cell[2])
