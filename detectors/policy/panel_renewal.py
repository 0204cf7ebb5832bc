"""Which probes a panel wants and which it lets go. No score has a say: that would void the guarantee."""

from collections.abc import Sequence

from detectors.policy.case import Phase
from detectors.policy.inputs import ProbeView, WatchView
from detectors.policy.live_summary import LiveSummary
from detectors.policy.settings import Settings
from detectors.policy.thresholds import NEW_REVISION_FOR, RENEWAL_AGE, SMALLEST_PANEL
from detectors.policy.watch import PooledWatch


def probes_wanted(
    panel: Sequence[ProbeView], size: int, signal: LiveSummary, now: float, settings: Settings
) -> dict[str | None, int]:
    """How many new probes intake should add, by revision. The key None stands for any revision.

    A full panel takes one at even intervals, and its oldest then goes, so it never turns over all at once.
    """
    room = _room(panel, size)
    wanted: dict[str | None, int] = {}
    for revision, quota in _quotas(size, signal).items():
        births = [probe.created for probe in panel if _is_current(probe, revision, now, settings)]
        stale = bool(births) and now - max(births) > RENEWAL_AGE * settings.probe_life / (len(births) + 1)
        lacking = min(max(quota - len(births), int(stale)), room)
        if lacking > 0:
            wanted[revision] = lacking
            room -= lacking
    return wanted


def vacancies(
    panel: Sequence[ProbeView], size: int, revisions: Sequence[str | None], now: float, settings: Settings
) -> int:
    """The places that these revisions leave empty between them, since not each can fill its own quota."""
    filled = sum(_is_current(probe, revision, now, settings) for probe in panel for revision in revisions)
    return max(min(size - filled, _room(panel, size)), 0)


def to_retire(watch: PooledWatch, now: float) -> list[ProbeView]:
    # If the provider takes none of them, they stay, to show when it does.
    some_taken = any(memory.accepted for memory in watch.memories)
    aside = (probe for probe in watch.probes if probe.memory.set_aside and not probe.pinned)
    useless = [probe for probe in aside if some_taken and not probe.memory.accepted]
    if watch.phase is not Phase.CALM or watch.state.rejections:
        return useless  # The others hold the baseline.
    if not watch.share.per_cycle:
        return useless  # It is not replayed for now, and will need its panel when it is.
    return useless + _surplus(watch.view, watch.share.panel_size, now, watch.settings)


def _surplus(watch: WatchView, size: int, now: float, settings: Settings) -> list[ProbeView]:
    """The probes that a calm watch's panel can do without."""
    sampled = [probe for probe in watch.probes if not probe.pinned]
    core = _core(watch, size, now, settings)
    if len(core) == len(sampled):
        return []
    spare = [probe for probe in sampled if probe not in core]
    spare.sort(key=lambda probe: (-probe.memory.depth, probe.id))
    due = [probe for probe in spare if _is_due(probe, now, settings)]
    usable = [p for p in spare if p not in due and not _is_superseded(p, core, watch.live, now)]

    staying = usable[: max(size - len(core), 0)]  # The panel is never left short.
    unready = max(size - sum(probe.memory.warm for probe in core), 0)
    staying += [probe for probe in usable + due if probe.memory.warm][:unready]
    if all(now - probe.created < NEW_REVISION_FOR for probe in core):
        # Without these, a prompt that is edited twice a week would never have a deep baseline.
        staying += [p for p in usable if p.memory.warm and _is_outdated(p, watch.live)][: size // 2]
    return [probe for probe in spare if probe not in staying]


def _core(watch: WatchView, size: int, now: float, settings: Settings) -> list[ProbeView]:
    """The newest probes of each revision in use. What one cannot fill goes to the others."""
    slack = 0 if settings.panel_size else 1 + size // 20  # A share that wavers must not churn the panel.
    newest_first = sorted(watch.probes, key=lambda probe: (probe.created, probe.id), reverse=True)
    core: list[ProbeView] = []
    others: list[ProbeView] = []
    for revision, quota in _quotas(size, watch.live).items():
        current = [probe for probe in newest_first if _is_current(probe, revision, now, settings)]
        core += current[: quota + slack]
        others += current[quota + slack :]
    return core + others[: max(size - len(core), 0)]


def _is_superseded(probe: ProbeView, core: Sequence[ProbeView], signal: LiveSummary, now: float) -> bool:
    """A route with few distinct prompts never fills its panel, and its old revisions need not wait for it."""
    if len(core) < SMALLEST_PANEL or not _is_outdated(probe, signal):
        return False
    last_joined = max(other.created for other in core)
    return probe.created < last_joined < now - NEW_REVISION_FOR and all(other.memory.warm for other in core)


def _is_outdated(probe: ProbeView, signal: LiveSummary) -> bool:
    return bool(signal.revisions) and probe.revision not in signal.revisions


def _room(panel: Sequence[ProbeView], size: int) -> int:
    """Beyond twice its size, a panel must wait for retirement to catch up."""
    return 2 * size - sum(not probe.pinned for probe in panel)


def _quotas(size: int, signal: LiveSummary) -> dict[str | None, int]:
    if not signal.revisions:
        return {None: size}
    each, extra = divmod(size, len(signal.revisions))
    return {revision: each + (place < extra) for place, revision in enumerate(signal.revisions)}


def _is_current(probe: ProbeView, revision: str | None, now: float, settings: Settings) -> bool:
    return not probe.pinned and revision in (None, probe.revision) and not _is_due(probe, now, settings)


def _is_due(probe: ProbeView, now: float, settings: Settings) -> bool:
    return now - probe.created > RENEWAL_AGE * settings.probe_life
