"""What the fresh replays of a case say about its frozen panel: worse, steady, harmless or not yet clear."""

from collections.abc import Sequence
from typing import Literal

from detectors.change.effects import Difference
from detectors.change.minimum_effect import harm, pages
from detectors.observation import EXPENSES, LEARNT, MEANINGS, RATES, Metric
from detectors.policy import thresholds
from detectors.policy.case import Changes, Phase
from detectors.policy.differences import Differences, clarity, fresh_differences
from detectors.policy.live_summary import LoggedChange
from detectors.policy.thresholds import FEWEST_REPLIES, NOISE, PAST_MINIMUM
from detectors.policy.watch import PooledWatch

# How a panel stands beside a change in the logs. `unclear` is final; `pending` waits for more replays.
PanelResult = Literal["worse", "steady", "untested", "unclear", "pending"]


def by_itself(watch: PooledWatch) -> Changes:
    """The watch's own replays are past the minimum effect."""
    own = _pageable(watch, watch.differences).values()
    needed = 0 if watch.case.alarmed and watch.phase is Phase.CONFIRMING else thresholds.WITHOUT_ALARM
    if not any(_is_proven(watch, one) and one.strength >= needed for one in own):
        return {}
    clear = (one for one in own if watch.matters(one) and one.strength >= PAST_MINIMUM)
    return {one.metric: one.confirmed(watch.case.onset) for one in clear}


def with_the_logs(watch: PooledWatch, watches: Sequence[PooledWatch]) -> Changes:
    """The logs have measured the drop, so the replays need only show that the panel moved too."""
    changes = {}
    for metric, logged in watch.logged_changes.items():
        own, drop = _pageable(watch, watch.differences).get(metric), logged.difference
        if own is None:
            continue
        both_alarmed = watch.case.alarmed and not logged.edited
        needed = thresholds.CLEAR_AFTER_ALARM if both_alarmed else thresholds.CLEAR_AFTER_LOGS
        follows = _follows(watch, own, drop, thresholds.LOGGED_PART)
        alone = follows and clarity(watch.memories, metric) >= needed
        plausible = own.along(drop) > max(drop.size - NOISE * own.error, 0) and not logged.edited
        if alone or (plausible and _moved_together(watch, drop, watches)):
            changes[metric] = own.confirmed(watch.case.onset) if logged.edited else logged.change
    return changes


def with_the_pool(watch: PooledWatch, pooled: Differences) -> Changes:
    """The routes together are past the minimum effect, and this one has its part in that."""
    own = _pageable(watch, watch.differences)
    return {
        metric: own[metric].confirmed(watch.case.onset)
        for metric, drop in _pageable(watch, pooled).items()
        if metric in own
        and _is_proven(watch, drop)
        and _follows(watch, own[metric], drop, thresholds.POOLED_PART)
    }


def pooled_differences(watches: Sequence[PooledWatch]) -> Differences:
    return fresh_differences(memory for watch in watches for memory in watch.memories)


def _moved_together(watch: PooledWatch, drop: Difference, watches: Sequence[PooledWatch]) -> bool:
    group = [
        other
        for other in watches
        if other.phase is not Phase.CALM
        and abs(other.case.opened - watch.case.opened) <= thresholds.TOGETHER_HOLDS * watch.settings.hold
        and (logged := other.logged_changes.get(drop.metric))
        and not logged.edited
    ]
    pooled = pooled_differences(group).get(drop.metric) if len(group) >= thresholds.SEVERAL_ROUTES else None
    if pooled is None or not _follows(watch, pooled, drop, thresholds.LOGGED_PART):
        return False
    memories = (memory for other in group for memory in other.memories)
    return clarity(memories, drop.metric) >= thresholds.CLEAR_TOGETHER


def _is_proven(watch: PooledWatch, drop: Difference) -> bool:
    size, least = harm(drop.metric, drop.move), watch.minimum(drop.metric)
    beyond_doubt = size - PAST_MINIMUM * drop.error > least * MEANINGS[drop.metric].proven_part
    return beyond_doubt and size - drop.error > least and watch.matters(drop)


def _follows(watch: PooledWatch, replayed: Difference, drop: Difference, part: float) -> bool:
    """The replays moved the same way as `drop`, and by enough to have this part in it."""
    return replayed.along(drop) >= max(NOISE * replayed.error, watch.minimum(drop.metric), drop.size * part)


def panel_beside(watch: PooledWatch, logged: LoggedChange) -> PanelResult:
    """For a change in the logs that the replays have not confirmed."""
    own = _replayed(watch, logged.declared.metric) if watch.case.replies >= FEWEST_REPLIES else None
    overdue = watch.cycle >= watch.case.ready + thresholds.OVERDUE_HOLDS * watch.settings.hold
    final = watch.surge_is_over or (logged.edited and overdue)
    if own and _is_steady(watch, own, logged, final):
        return "steady"
    if not watch.baseline_probes or (own is None and overdue):  # No panel to ask, or no budget to ask it.
        return "untested"
    return "unclear" if final else "pending"


def _replayed(watch: PooledWatch, metric: Metric) -> Difference | None:
    """In replays, an enum's or a boolean's choice is a part of the answer."""
    if metric is Metric.CHOICE and (answers := watch.differences.get(Metric.ANSWERS)):
        return watch.differences.get(metric) or answers._replace(before=-answers.before, after=-answers.after)
    return watch.differences.get(metric)


def _is_steady(watch: PooledWatch, own: Difference, logged: LoggedChange, final: bool) -> bool:
    """The replays are nearer to no change than to the drop in the logs, and clearly so."""
    drop, followed = logged.difference.size, own.along(logged.difference)
    odds = drop * (drop / 2 - followed) / own.error**2  # Logarithmic.
    if final and logged.edited:
        # An edit at that very time is evidence too, so the replays need only lean its way.
        return odds > 0 and (followed <= 0 or clarity(watch.memories, own.metric) < thresholds.DOUBTFUL)
    if final:
        return odds > thresholds.STEADY_ODDS_AT_END
    if logged.edited and not logged.hard and followed + NOISE * own.error > drop * thresholds.BESIDE_EDIT:
        return False
    return odds > thresholds.STEADY_ODDS and followed < max(NOISE * own.error, watch.minimum(own.metric))


def is_undecided(watch: PooledWatch) -> bool:
    """Whether the logs, the pool or the watch's own replays still leave a question open."""
    if watch.logged_changes or (watch.case.pooled and watch.baseline_probes):
        return True
    own = watch.differences
    looks_worse = any(harm(metric, one.move) > NOISE * one.error for metric, one in own.items())
    return (watch.case.alarmed or looks_worse) and not is_harmless(watch, own, watch.surge_is_over)


def is_harmless(watch: PooledWatch, found: Differences, surge_is_over: bool) -> bool:
    """No metric is likely to have worsened by the minimum effect, or none can be shown to have."""
    if not surge_is_over and all(one.count_after < thresholds.FEWEST_TO_DISMISS for one in found.values()):
        return False
    return all(
        harm(metric, one.move) + one.error < watch.minimum(metric)
        or (one.count_after >= thresholds.ENOUGH_TO_DISMISS and not watch.matters(one))
        or (surge_is_over and (one.strength < NOISE or not watch.matters(one)))
        for metric, one in _pageable(watch, found).items()
    )


def pool_is_clear(watch: PooledWatch, pooled: Differences, surge_is_over: bool) -> bool:
    """A trip always buys a fair look. It proves no harm, so it takes a hint of some to look further."""
    found = _pageable(watch, pooled).values()
    if watch.case.tripped and not surge_is_over:
        if all(one.count_after < thresholds.TRIP_REPLIES for one in found):
            return False
        return not any(_hints_at_harm(watch, one) for one in found) or is_harmless(watch, pooled, False)
    return is_harmless(watch, pooled, surge_is_over)


def _hints_at_harm(watch: PooledWatch, one: Difference) -> bool:
    size = harm(one.metric, one.move)
    return size > thresholds.TRIP_HINT * one.error and size + one.error > watch.minimum(one.metric)


def noticeable(watch: PooledWatch) -> Changes:
    """What clearly moved, either way. Wording is named only if nothing else is."""
    moved = [one for one in watch.differences.values() if one.strength >= thresholds.NOTICEABLE]
    moved = [one for one in moved if one.metric not in EXPENSES or watch.matters(one)]
    named = [one for one in moved if one.metric is not Metric.WORDING] or moved
    return {one.metric: one.confirmed(watch.case.onset) for one in named}


def has_improved(found: Differences) -> bool:
    """Some rate is much better, and none is worse."""
    gains = {metric: (-harm(metric, one.move), one.error) for metric, one in found.items() if metric in RATES}
    stated = (gains[metric] for metric in gains if metric not in LEARNT)  # Steadier is not better.
    better = any(gain >= max(thresholds.IMPROVEMENT, NOISE * error) for gain, error in stated)
    return better and not any(gain < -PAST_MINIMUM * error for gain, error in gains.values())


def _pageable(watch: PooledWatch, found: Differences) -> Differences:
    """Replies that pass far more often are an improvement, though their length and labels move with it."""
    metrics = RATES if has_improved(found) else MEANINGS
    return {
        metric: one for metric, one in found.items() if metric in metrics and pages(metric, watch.settings)
    }
