"""Finds the probes that the panels lack."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice, takewhile
from statistics import fmean

from detectors.policy import inputs
from detectors.policy.renewal import probes_wanted, vacancies
from detectors.policy.signal import LiveSignal
from monitor.daemon.runtime import Runtime
from monitor.probes.costs import Tariff
from monitor.probes.selection import best_first
from monitor.routes.router import Router
from monitor.routes.streams import Entry, Stream, WatchKey
from monitor.store.panels import panels, whole_probes
from monitor.store.tables import Probe, Watch

_COSTED = 50  # Requests from which a new watch's cost per replay is estimated.
_MIGRATED = 20  # Requests to a new model, with none to the old one, that show a route has moved.


class PanelKeeper:
    """For one intake. What it cannot redact is added to `skipped`."""

    def __init__(
        self, runtime: Runtime, router: Router, watches: Mapping[WatchKey, Watch], skipped: Counter[str]
    ) -> None:
        self._runtime = runtime
        self._router = router
        self._watches = watches
        self._skipped = skipped
        with runtime.store.read() as session:
            self._panels = panels(session, [watch.id for watch in watches.values()])

    def new_probes(self, streams: Sequence[Stream], now: datetime) -> list[Probe]:
        usable = []
        for stream in (stream for stream in streams if stream.key in self._watches and stream.replayable):
            watch = self._watches[stream.key]
            if isinstance(tariff := self._runtime.tariff(watch), Tariff):
                sampled = (entry.exchange for entry in stream.replayable[:_COSTED])
                panel = self._panels[watch.id]
                watch.replay_cost = fmean(map(tariff.of_probe, panel)) if panel else tariff.mean_of(sampled)
                usable.append((watch, stream))
        shares = self._runtime.allocation(self._watches.values()).shares
        probes = []
        for watch, stream in usable:
            size, skipped_before = shares[watch.id].panel_size, self._skipped.copy()
            new = self._inherited(watch, stream, streams)[:size] or self._top_up(watch, stream, size, now)
            if not (new or self._panels[watch.id]):
                watch.unreplayable = next(iter(self._skipped - skipped_before), watch.unreplayable)
            probes += new
        return probes

    def _top_up(self, watch: Watch, stream: Stream, size: int, now: datetime) -> list[Probe]:
        """Each revision in use gets its quota. Any of them may fill what is left, and then any at all."""
        runtime, panel, signal = self._runtime, self._panels[watch.id], LiveSignal.from_json(watch.signal)
        held = [as_view(probe) for probe in panel]
        wanted = probes_wanted(held, size, signal, now.timestamp(), runtime.settings)
        if not wanted:
            return []
        untried = self._not_in(panel, stream.replayable)
        probes: list[Probe] = []

        def take(count: int, revisions: Sequence[str | None]) -> None:
            candidates = takewhile(lambda _: not runtime.stopping.is_set(), _draw(untried, revisions))
            probes.extend(islice(runtime.probes.make(watch, candidates, now, self._skipped), count))

        for revision, count in wanted.items():
            take(count, [revision])
        for revisions in (signal.revisions, [None]):
            so_far = held + [as_view(probe) for probe in probes]
            take(vacancies(so_far, size, revisions, now.timestamp(), runtime.settings), revisions)
        return probes

    def _not_in(self, panel: Sequence[Probe], entries: Sequence[Entry]) -> list[Entry]:
        """One entry for each request that the panel lacks."""
        taken = {probe.request_hash for probe in panel}
        distinct = {self._runtime.probes.request_hash(entry): entry for entry in entries}
        return [entry for digest, entry in distinct.items() if digest not in taken]

    def _inherited(self, watch: Watch, stream: Stream, streams: Sequence[Stream]) -> list[Probe]:
        """After a route moves to another model on the same endpoint, its panel moves with it."""
        if self._panels[watch.id] or len(stream.entries) < _MIGRATED:
            return []
        current = {stream.key for stream in streams}
        left_behind = [
            old
            for key, old in self._watches.items()
            if (key.route, key.endpoint) == (watch.route, watch.endpoint) and key not in current
        ]
        if not left_behind:
            return []
        old = max(left_behind, key=lambda old: old.last_seen_at)
        # A revision names the model, so find the old name of each revision that is still in use.
        renamed = {
            self._router.revision_of(
                replace(entry.exchange, model=old.model, alias=old.alias), watch.route
            ): new
            for new, entry in {entry.revision: entry for entry in stream.entries}.items()
        }
        with self._runtime.store.read() as session:
            ids = [
                probe.id for probe in self._panels[old.id] if probe.revision in renamed and not probe.pinned
            ]
            originals = whole_probes(session, ids).values()
        copies = (
            self._runtime.probes.up_to_date(probe, watch, revision=renamed[probe.revision])
            for probe in originals
        )
        return [copy for copy in copies if copy]


def _draw(untried: list[Entry], revisions: Sequence[str | None]) -> Iterator[Entry]:
    """The entries of these revisions, best first. Each leaves `untried` as it is drawn."""
    for entry in best_first([e for e in untried if None in revisions or e.revision in revisions]):
        untried.remove(entry)
        yield entry


def as_view(probe: Probe, cost: float = 0) -> inputs.ProbeView:
    """The probe as the policy sees it, with an empty memory."""
    return inputs.ProbeView(probe.id, probe.revision, cost, probe.created_at.timestamp(), probe.pinned)
