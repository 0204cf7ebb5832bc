"""Which probes a panel wants and which it lets go. No score has a say: that would void the guarantee."""

import math
from collections.abc import Sequence
from typing import Protocol

from detectors.policy.settings import Settings
from detectors.policy.signal import Signal
from detectors.policy.views import Probe, Watch

_GOLDEN = (math.sqrt(5) - 1) / 2  # Its multiples spread evenly, so probes of one age fall due far apart.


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
    """How many new probes intake should add, by revision. The key None stands for any revision."""
    young = [probe for probe in panel if not probe.pinned and not _due(probe, now, settings)]
    room = 2 * size - sum(not probe.pinned for probe in panel)  # Beyond this, retirement must catch up.
    wanted: dict[str | None, int] = {}
    for revision, quota in _quotas(size, signal).items():
        lacking = min(quota - sum(revision in (None, probe.revision) for probe in young), room)
        if lacking > 0:
            wanted[revision] = lacking
            room -= lacking
    return wanted


def to_retire(watch: Watch, size: int, now: float, settings: Settings) -> list[Probe]:
    """For a calm watch: probes whose replacements are warm, and those of a revision that came and went."""
    sampled = [probe for probe in watch.probes if not probe.pinned]
    keep: list[Probe] = []
    for revision, quota in _quotas(size, watch.signal).items():
        young = [p for p in sampled if revision in (None, p.revision) and not _due(p, now, settings)]
        # A little slack, so that a share of the budget that wavers does not churn the panel.
        keep += sorted(young, key=lambda probe: (-probe.memory.warm, probe.id))[: math.ceil(quota * 1.25)]
    if len(keep) == len(sampled):
        return []
    spare = sorted(set(sampled) - set(keep), key=lambda probe: (probe.created, probe.id))
    warm = [probe for probe in spare if probe.memory.warm]
    missing = size - sum(probe.memory.warm for probe in keep)
    if len(keep) >= min(size, 5) and all(probe.memory.warm for probe in keep):
        # A route with few distinct prompts never fills its panel, and need not wait for that.
        outdated = [p for p in warm if watch.signal.revisions and p.revision not in watch.signal.revisions]
        warm = [probe for probe in warm if probe not in outdated]
    staying = warm[-missing:] if missing > 0 else []
    return [probe for probe in spare if probe not in staying]


def _quotas(size: int, signal: Signal) -> dict[str | None, int]:
    if not signal.revisions:
        return {None: size}
    each, extra = divmod(size, len(signal.revisions))
    return {revision: each + (place < extra) for place, revision in enumerate(signal.revisions)}


def _due(probe: Held, now: float, settings: Settings) -> bool:
    """A replacement is sought early enough to be warm before the probe's life ends."""
    return now - probe.created > settings.probe_life * (0.9 - 0.4 * (probe.id * _GOLDEN % 1))
