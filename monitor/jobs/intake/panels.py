"""Finds the probes that the panels lack."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import fmean

from detectors.policy.live import LiveLane
from detectors.policy.live_summary import LiveSummary
from detectors.policy.panel_renewal import probes_wanted, vacancies
from detectors.policy.settings import Settings
from monitor.logs.exchange import Skip
from monitor.probes.costs import Tariff, Tariffs
from monitor.probes.maker import ProbeMaker, as_view
from monitor.probes.selection import best_first
from monitor.routes.router import Router
from monitor.routes.skipping import count_skips
from monitor.routes.streams import Stream, WatchKey
from monitor.store.database import Store
from monitor.store.panels import panels, whole_probes
from monitor.store.tables import Probe, Watch

_COSTED = 50  # Requests from which a new watch's cost per replay is estimated.
_EDITS_SHOWN, _EACH_EDIT = 3, 2  # It takes two probes to tell a template from what is filled into it.
_MIGRATED = 20  # Requests to a new model, with none to the old one, that show a route has moved.


@dataclass(frozen=True)
class PanelFiller:
    settings: Settings
    tariffs: Tariffs
    maker: ProbeMaker
    stopping: threading.Event

    def new_probes(
        self,
        store: Store,
        router: Router,
        watches: Mapping[WatchKey, Watch],
        streams: Sequence[Stream],
        alarmed: Collection[int],
        now: datetime,
    ) -> tuple[list[Probe], Counter[str]]:
        """And the requests that could not be redacted. Each watch's cost is brought up to date too."""
        with store.read() as session:
            held = panels(session, [watch.id for watch in watches.values()])
        usable = []
        for stream in (stream for stream in streams if stream.key in watches and stream.replayable):
            watch = watches[stream.key]
            if isinstance(tariff := self.tariffs.of(watch), Tariff):
                sampled = (entry.exchange for entry in stream.replayable[:_COSTED])
                panel = held[watch.id]
                watch.replay_cost = fmean(map(tariff.of_probe, panel)) if panel else tariff.mean_of(sampled)
                usable.append((watch, stream))
        shares = self.tariffs.allocation(watches.values()).shares
        silent = [watches[key] for key in watches.keys() - {stream.key for stream in streams}]
        made: list[Probe | Skip] = []
        for watch, stream in usable:
            panel, size = held[watch.id], shares[watch.id].panel_size
            new: list[Probe | Skip] = []
            if not panel and (old := _predecessor(watch, stream, silent)):
                new += self._inherited(store, watch, held[old.id], _renamed(router, stream, old))[:size]
            new = new or list(self._top_up(watch, panel, stream, size, watch.id in alarmed, now))
            probes, skipped = count_skips(new)
            if skipped and not (probes or panel):
                watch.unreplayable = next(iter(skipped))
            made += new
        return count_skips(made)

    def _top_up(
        self, watch: Watch, panel: Sequence[Probe], stream: Stream, size: int, alarmed: bool, now: datetime
    ) -> Iterator[Probe | Skip]:
        """Each revision in use gets its quota. Any of them may fill what is left, and then any at all."""
        signal, views = LiveSummary.from_json(watch.signal), [as_view(probe) for probe in panel]
        wanted = probes_wanted(views, size, signal, now.timestamp(), self.settings)
        if alarmed:
            wanted = _to_show_edits(watch, signal, panel, now) | wanted
        if not wanted:
            return
        taken = {probe.request_hash for probe in panel}
        untried = [e for digest, e in self.maker.by_request(stream.replayable).items() if digest not in taken]

        def take(count: int, revisions: Collection[str | None]) -> Iterator[Probe | Skip]:
            full = len(views) + count
            candidates = best_first([e for e in untried if None in revisions or e.revision in revisions])
            while len(views) < full and not self.stopping.is_set() and (entry := next(candidates, None)):
                untried.remove(entry)
                yield (probe := self.maker.make(watch, entry, now))
                views.extend([as_view(probe)] if isinstance(probe, Probe) else [])

        for revision, count in wanted.items():
            yield from take(count, [revision])
        for revisions in (signal.revisions, [None]):
            yield from take(vacancies(views, size, revisions, now.timestamp(), self.settings), revisions)

    def _inherited(
        self, store: Store, watch: Watch, old_panel: Sequence[Probe], renamed: Mapping[str, str]
    ) -> list[Probe]:
        with store.read() as session:
            ids = [probe.id for probe in old_panel if probe.revision in renamed and not probe.pinned]
            originals = whole_probes(session, ids).values()
        copies = (self.maker.up_to_date(each, watch, revision=renamed[each.revision]) for each in originals)
        return list(filter(None, copies))


def _to_show_edits(
    watch: Watch, signal: LiveSummary, panel: Sequence[Probe], now: datetime
) -> dict[str | None, int]:
    """A page reads an edit from its probes, so one that is blamed gets some, however rare its requests."""
    onsets = [logged.declared.onset for logged in signal.changes.values() if logged.edited]
    if not onsets:
        return {}
    edits, _ = LiveLane.from_json(watch.live).revisions.edits_near(max(onsets), now.timestamp())
    held = Counter(probe.revision for probe in panel)
    return {name: _EACH_EDIT - held[name] for name in edits[:_EDITS_SHOWN] if held[name] < _EACH_EDIT}


def _predecessor(watch: Watch, stream: Stream, silent: Sequence[Watch]) -> Watch | None:
    """After a route moves to another model on the same endpoint, its panel moves with it."""
    same_route = [old for old in silent if (old.route, old.endpoint) == (watch.route, watch.endpoint)]
    moved = same_route and len(stream.entries) >= _MIGRATED
    return max(same_route, key=lambda old: (old.last_seen_at, -old.id)) if moved else None


def _renamed(router: Router, stream: Stream, old: Watch) -> dict[str, str]:
    """A revision names the model. For each that is in use, this gives its new name by its old one."""
    return {
        router.revision_of(replace(entry.exchange, model=old.model, alias=old.alias), old.route): new
        for new, entry in {entry.revision: entry for entry in stream.entries}.items()
    }
