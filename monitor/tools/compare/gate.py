"""Sends the panel round after round, looks at the differences a few times, and stops when they are clear."""

import math
import random
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from alerts.compare.values import ALL, GateResult, SliceChange
from detectors.change.effects import FEWEST_PROBES
from detectors.change.minimum_effect import may_matter
from detectors.observation import Metric
from monitor.config.replay import PagingConfig
from monitor.replay.outcome import FailureKind
from monitor.tools.compare.differences import slice_changes
from monitor.tools.compare.habits import FEWEST_OLD_REPLIES, PairedTrials, with_habits
from monitor.tools.compare.plan import Plan
from monitor.tools.compare.tasks import Side, Task, Trial

Send = Callable[[Sequence[tuple[Side, Task]]], list[Trial]]

_EARLY_SHARE = 0.15  # Of the chance of a false alarm, for each look before the last.
_ANSWERED = 0.8  # A pass needs replies from both sides to this share of the probes,
_ANSWERED_AT_LEAST = 0.5  # and to this share of each route's probes and of each side's requests.


@dataclass
class Run:
    trials: dict[Side, list[Trial]]
    variants: dict[Side, list[Trial]]
    rows: dict[Side, list[SliceChange]] = field(default_factory=dict)  # For each new side, at its last look.
    paired: dict[Side, PairedTrials] = field(default_factory=dict)  # Likewise.
    verdicts: dict[Side, GateResult] = field(default_factory=dict)
    rounds: int = 0


def looks(repeats: int) -> dict[int, float]:
    """The rounds after which to look, each with its share of the chance of a false alarm."""
    thirds = (math.ceil(repeats * third / 3) for third in (1, 2))
    early = {due for due in thirds if FEWEST_OLD_REPLIES <= due < repeats}
    return dict.fromkeys(sorted(early), _EARLY_SHARE) | {repeats: 1 - _EARLY_SHARE * len(early)}


def run_gate(plan: Plan, send: Send, order: random.Random) -> Run:
    paging = plan.config.paging
    old, *undecided = plan.tasks
    run = Run({side: [] for side in plan.tasks}, {side: [] for side in plan.tasks})
    candidates = len(undecided)
    for due, share in looks(plan.repeats).items():
        spent = False
        while run.rounds < due and not spent and any(_answers(run, side, old) for side in undecided):
            spent = _round(plan.tasks, [old, *undecided], run.trials, send, order)
            run.rounds += 1
        if plan.extra_old_rounds and not spent and any(_answers(run, side, old) for side in undecided):
            _round(plan.tasks, [old], run.trials, send, order)
        for side in undecided:
            run.paired[side] = with_habits(run.trials[old], run.trials[side], plan.config)
            run.rows[side] = slice_changes(run.paired[side], plan.config, share / candidates)
            run.verdicts[side] = _verdict(plan.probes, run.trials[old], run.trials[side], run.rows[side])
        undecided = [s for s in undecided if _answers(run, s, old) and not _is_settled(run, s, paging)]
        if spent or not undecided:
            break
    if studied := [side for side in run.verdicts if _answers(run, side, old)]:
        for _ in range(plan.variant_repeats):
            _round(plan.variants, [old, *studied], run.variants, send, order)
    return run


def _round(
    tasks: Mapping[Side, Sequence[Task]],
    sides: Collection[Side],
    trials: Mapping[Side, list[Trial]],
    send: Send,
    order: random.Random,
) -> bool:
    """Sends a probe to all sides together, so that all meet the same load. True once the cap is reached."""
    sendings = [(side, task) for side in sides for task in tasks[side]]
    order.shuffle(sendings)
    places = {task.probe: order.random() for _, task in sendings}
    sendings.sort(key=lambda sending: places[sending[1].probe])
    sent = send(sendings)
    for (side, _), trial in zip(sendings, sent, strict=True):
        trials[side].append(trial)
    return any(t.outcome.failure and t.outcome.failure.kind is FailureKind.OVER_BUDGET for t in sent)


def _answers(run: Run, *sides: Side) -> bool:
    """A side that answered nothing in a whole round is not asked again."""
    return not run.rounds or all(any(trial.card for trial in run.trials[side]) for side in sides)


def _verdict(
    probes: Sequence[Task], old: Sequence[Trial], new: Sequence[Trial], rows: list[SliceChange]
) -> GateResult:
    paired = {t.task.probe for t in old if t.card} & {t.task.probe for t in new if t.card}
    if len(paired) < FEWEST_PROBES:
        return GateResult.INCONCLUSIVE
    if any(row.regression for row in rows):
        return GateResult.REGRESSION
    sizes = Counter(task.route for task in probes)
    answered = Counter(task.route for task in probes if task.probe in paired)
    unseen_route = any(
        size >= FEWEST_PROBES and answered[route] < _ANSWERED_AT_LEAST * size for route, size in sizes.items()
    )
    failing = any(fmean(trial.card is not None for trial in side) < _ANSWERED_AT_LEAST for side in (old, new))
    patchy = unseen_route or failing or len(paired) < _ANSWERED * len(probes)
    return GateResult.INCONCLUSIVE if patchy else GateResult.PASS


def _is_settled(run: Run, side: Side, paging: PagingConfig) -> bool:
    rows = [row for row in run.rows[side] if row.gates]
    if run.verdicts[side] is GateResult.PASS:
        return not any(may_matter(row.change, paging) if row.by == ALL else row.matters for row in rows)
    # Go on until it is known which route broke. A change of length may yet prove to be an improvement.
    by_route = [row for row in rows if row.by == "route"] or rows
    return any(row.regression and row.change.metric != Metric.LENGTH for row in by_route)
