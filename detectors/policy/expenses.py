"""Notices that replies have become slower or dearer. That only opens a case, and fresh replies decide."""

import math

from detectors.change.minimum_effect import minimum, pages
from detectors.observation import EXPENSES, MEANINGS
from detectors.policy.memory import Memory, Values
from detectors.policy.thresholds import EXPENSE_ALARM, EXPENSE_STEP, FEWEST_EXPENSES
from detectors.policy.watch import PooledWatch


def add_reply(watch: PooledWatch, memory: Memory, values: Values, now: float) -> None:
    """Before a calm reply joins its probe's memory. One slow call counts for little, however slow it is."""
    for metric in (metric for metric in EXPENSES if metric in values and memory.depth >= FEWEST_EXPENSES):
        if (usual := memory.usual_mean(metric)) is None:
            continue
        least, value = minimum(metric, watch.settings), values[metric]
        rise = value - usual if abs(math.exp(value) - math.exp(usual)) >= MEANINGS[metric].least_move else 0
        step = max(-1, min((rise - least / 2) / max(least, EXPENSE_STEP), 1))
        total, since = watch.state.expenses.pop(metric, (0, now))
        if total + step > 0:
            watch.state.expenses[metric] = total + step, since


def onset_of_alarm(watch: PooledWatch) -> float | None:
    """Latency follows the time of day, so what cannot page is looked into at most once a day."""
    for metric, (total, since) in watch.state.expenses.items():
        if total >= EXPENSE_ALARM:
            del watch.state.expenses[metric]
            settings = watch.settings
            worth_a_look = pages(metric, settings) or watch.once_in(settings.day, f"look: {metric}")
            return since if worth_a_look else None
    return None
