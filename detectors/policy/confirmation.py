"""Whether fresh replays show that the frozen panel got worse, which puts the change upstream."""

from collections.abc import Sequence

from detectors.change.intervals import Difference
from detectors.change.minimum_effect import harm
from detectors.findings import Change
from detectors.observation import MEANINGS, RATES, Metric
from detectors.policy.measure import Effects, clarity, fresh_effects
from detectors.policy.member import Member
from detectors.policy.state import Case

Changes = dict[Metric, Change]
# In standard errors. They are looked at after every round, so they stand well above the usual two.
PAST_MINIMUM = 3
_UNPROMPTED = 4  # Clear of no change at all, where the watch's own replays raised no alarm.
# In `clarity`, on the one metric and in the one direction that the logs name.
_AFTER_LOGS = 3.1
_TOGETHER = 2.5  # Where the logs of several routes fell at once, which traffic seldom makes them do.
_AFTER_ALARM = 1.4  # Where both lanes raised an alarm.
_SEVERAL = 3


def by_itself(member: Member, case: Case) -> Changes:
    """The watch's own replays are past the minimum effect."""
    effects = _pageable(member.effects)
    needed = 0 if case.alarmed and case.cause is None else _UNPROMPTED
    if not any(_proven(member, metric, e) and e.strength >= needed for metric, e in effects.items()):
        return {}
    return {
        metric: effect.confirmed(case.onset)
        for metric, effect in effects.items()
        if member.matters(metric, effect) and effect.strength >= PAST_MINIMUM
    }


def with_the_logs(member: Member, case: Case, members: Sequence[Member]) -> Changes:
    """The logs have measured the drop, so the replays need only show that the panel moved too."""
    changes = {}
    for metric, shift in member.standing_shifts(case).items():
        own, logged = _pageable(member.effects).get(metric), shift.effect
        if own is None:
            continue
        needed = _AFTER_ALARM if case.alarmed and not shift.edited else _AFTER_LOGS
        alone = _follows(member, metric, logged, own) and clarity(member.memories, metric) >= needed
        plausible = own.along(logged) > max(logged.size - 2 * own.error, 0) and not shift.edited
        if alone or (plausible and _moved_together(member, case, metric, members)):
            changes[metric] = own.confirmed(case.onset) if shift.edited else shift.change
    return changes


def _moved_together(member: Member, case: Case, metric: Metric, members: Sequence[Member]) -> bool:
    group = [
        other
        for other in members
        if (theirs := other.state.case)
        and abs(theirs.opened - case.opened) <= 3 * member.settings.hold
        and (shift := other.standing_shifts(theirs).get(metric))
        and not shift.edited
    ]
    pooled = pooled_effects(group).get(metric) if len(group) >= _SEVERAL else None
    logged = member.watch.signal.shifts[metric].effect
    if pooled is None or not _follows(member, metric, logged, pooled):
        return False
    return clarity((memory for other in group for memory in other.memories), metric) >= _TOGETHER


def _follows(member: Member, metric: Metric, logged: Difference, replayed: Difference) -> bool:
    """The replays moved the same way as the logs, and by enough to have a real part in their drop."""
    return replayed.along(logged) >= max(2 * replayed.error, member.least(metric), logged.size / 4)


def with_the_pool(member: Member, case: Case, pooled: Effects) -> Changes:
    """The routes together are past the minimum effect, and this one has its part in that."""
    own = _pageable(member.effects)
    return {
        metric: own[metric].confirmed(case.onset)
        for metric, effect in _pageable(pooled).items()
        if metric in own
        and _proven(member, metric, effect)
        and own[metric].along(effect) >= max(2 * own[metric].error, effect.size / 2, member.least(metric))
    }


def pooled_effects(members: Sequence[Member]) -> Effects:
    return fresh_effects(memory for member in members for memory in member.memories)


def is_harmless(member: Member, effects: Effects, exhausted: bool) -> bool:
    """No metric is likely to have worsened by the minimum effect, or none can be shown to have."""
    return all(
        harm(metric, effect.move) + effect.error < member.least(metric)
        or (effect.count_after >= 200 and not member.matters(metric, effect))
        or (exhausted and (effect.strength < 2 or not member.matters(metric, effect)))
        for metric, effect in _pageable(effects).items()
    ) and (exhausted or any(effect.count_after >= 20 for effect in effects.values()))


def _proven(member: Member, metric: Metric, effect: Difference) -> bool:
    return harm(metric, effect.move) - PAST_MINIMUM * effect.error > member.least(metric)


def has_improved(effects: Effects) -> bool:
    """Some rate is better by ten points, and none is worse."""
    gains = [
        (-harm(metric, effect.move), effect.error) for metric, effect in effects.items() if metric in RATES
    ]
    better = any(gain >= max(0.1, 2 * error) for gain, error in gains)
    return better and not any(gain < -PAST_MINIMUM * error for gain, error in gains)


def _pageable(effects: Effects) -> Effects:
    """Replies that pass far more often are an improvement, though their length and labels move with it."""
    metrics = RATES if has_improved(effects) else [metric for metric in effects if MEANINGS[metric].pages]
    return {metric: effect for metric, effect in effects.items() if metric in metrics}
