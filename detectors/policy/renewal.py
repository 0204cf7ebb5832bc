"""Which probes a panel wants and which it lets go. No score has a say: that would void the guarantee."""

from collections.abc import Sequence
from typing import Protocol

from detectors.policy.settings import DAY, Settings
from detectors.policy.signal import Signal
from detectors.policy.views import Probe, Watch

_DUE = 0.9  # Of a probe's life, so that its replacement is warm before the end.
_SETTLED = 7 * DAY


class Held(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def revision(self) -> str: ...
    @property
    def created(self) -> float: ...
    @property
    def pinned(self) -> bool: ...


def probes_wanted(
    panel: Sequence[Held], size: int, signal: Signal, now: float, settings: Settings
) -> dict[str | None, int]:
    """How many new probes intake should add, by revision. The key None stands for any revision.

    A full panel takes one at even intervals, and its oldest then goes, so it never turns over all at once.
    """
    room = 2 * size - sum(not probe.pinned for probe in panel)  # Beyond this, retirement must catch up.
    wanted: dict[str | None, int] = {}
    for revision, quota in _quotas(size, signal).items():
        births = [probe.created for probe in panel if _is_current(probe, revision, now, settings)]
        stale = bool(births) and now - max(births) > _DUE * settings.probe_life / (len(births) + 1)
        lacking = min(max(quota - len(births), int(stale)), room)
        if lacking > 0:
            wanted[revision] = lacking
            room -= lacking
    return wanted


def to_retire(watch: Watch, size: int, now: float, settings: Settings) -> list[Probe]:
    """For a calm watch: probes whose replacements are warm, and those of a revision that came and went."""
    sampled = [probe for probe in watch.probes if not probe.pinned]
    slack = 0 if settings.panel_size else 1 + size // 20  # A share that wavers must not churn the panel.
    keep: list[Probe] = []
    for revision, quota in _quotas(size, watch.signal).items():
        current = [probe for probe in sampled if _is_current(probe, revision, now, settings)]
        keep += sorted(current, key=lambda probe: (probe.created, probe.id), reverse=True)[: quota + slack]
    if len(keep) == len(sampled):
        return []
    spare = [probe for probe in sampled if probe not in keep]
    warm = [probe for probe in spare if probe.memory.warm]
    warm.sort(key=lambda probe: (_is_due(probe, now, settings), -probe.memory.depth, probe.id))
    outdated = [p for p in warm if watch.signal.revisions and p.revision not in watch.signal.revisions]

    missing = size - sum(probe.memory.warm for probe in keep)
    if keep and all(probe.memory.warm for probe in keep) and len(keep) >= min(size, 5):
        # A route with few distinct prompts never fills its panel, and need not wait for that.
        warm = [probe for probe in warm if probe not in outdated]
    staying = warm[: max(missing, 0)]
    if all(now - probe.created < _SETTLED for probe in keep):
        # Without these, a prompt that is edited twice a week would never have a deep baseline.
        staying += [probe for probe in outdated if not _is_due(probe, now, settings)][: size // 2]
    return [probe for probe in spare if probe not in staying]


def _quotas(size: int, signal: Signal) -> dict[str | None, int]:
    if not signal.revisions:
        return {None: size}
    each, extra = divmod(size, len(signal.revisions))
    return {revision: each + (place < extra) for place, revision in enumerate(signal.revisions)}


def _is_current(probe: Held, revision: str | None, now: float, settings: Settings) -> bool:
    return not probe.pinned and revision in (None, probe.revision) and not _is_due(probe, now, settings)


def _is_due(probe: Held, now: float, settings: Settings) -> bool:
    return now - probe.created > _DUE * settings.probe_life
