"""Finds the probes that the panels lack."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from detectors.policy.live import LiveLane
from detectors.policy.live_summary import LiveSummary
from detectors.policy.memory import Memory
from detectors.policy.panel_renewal import probes_wanted, vacancies
from detectors.policy.settings import Settings
from monitor.jobs.intake.switches import Handover, note_inherited
from monitor.logs.exchange import Skip
from monitor.probes.costs import Tariff, Tariffs
from monitor.probes.maker import ProbeMaker, as_view
from monitor.probes.selection import best_first
from monitor.routes.skipping import count_skips
from monitor.routes.streams import Stream, WatchKey
from monitor.store.database import Store
from monitor.store.panels import panels, whole_probes
from monitor.store.tables import Probe, Watch

BATCH = 200  # Probes. Redacting them takes a few seconds, which is as long as scores should wait.
_COSTED = 50  # Requests from which a new watch's cost per replay is estimated.
_EDITS_SHOWN, _EACH_EDIT = 3, 2  # It takes two probes to tell a template from what is filled into it.


class NewProbes(NamedTuple):
    probes: list[Probe]
    unredacted: Counter[str]
    replaced: list[int]  # The probes that make way for an inherited panel.
    is_last: bool


@dataclass(frozen=True)
class PanelFiller:
    settings: Settings
    tariffs: Tariffs
    maker: ProbeMaker
    stopping: threading.Event

    def new_probes(
        self,
        store: Store,
        watches: Mapping[WatchKey, Watch],
        streams: Sequence[Stream],
        handovers: Mapping[int, Handover],
        alarmed: Collection[int],
        now: datetime,
    ) -> Iterator[NewProbes]:
        """In batches, the first with all inherited panels. Each watch's cost is brought up to date too."""
        with store.read() as session:
            held = panels(session, [watch.id for watch in watches.values()])
        usable = []
        for stream in (stream for stream in streams if stream.key in watches):
            watch = watches[stream.key]
            if stream.replayable and isinstance(tariff := self.tariffs.of(watch), Tariff):
                sampled = (entry.exchange for entry in stream.replayable[:_COSTED])
                panel = held[watch.id]
                watch.replay_cost = fmean(map(tariff.of_probe, panel)) if panel else tariff.mean_of(sampled)
                usable.append((watch, stream))
            else:
                watch.unreplayable = stream.unreplayable
        shares = self.tariffs.allocation(watches.values()).shares
        made: list[Probe | Skip] = []
        replaced: list[int] = []
        usable.sort(key=lambda pair: (pair[0].id not in handovers, not held[pair[0].id]))
        for watch, stream in usable:
            if len(made) >= BATCH and watch.id not in handovers:
                yield NewProbes(*count_skips(made), replaced, is_last=False)
                made, replaced = [], []
            panel, size = held[watch.id], shares[watch.id].panel_size
            new: list[Probe | Skip] = []
            if watch.id in handovers and watch.state != "incident":
                new += self._inherited(store, watch, handovers[watch.id], now)[-size:]
            if new:
                note_inherited(watch, now)
                replaced += [probe.id for probe in panel if not probe.pinned]
            new = new or list(self._top_up(watch, panel, stream, size, watch.id in alarmed, now))
            probes, skipped = count_skips(new)
            # No sooner than its batch: a round that finds a reason and no probes raises an alert.
            watch.unreplayable = next(iter(() if probes or panel else skipped), stream.unreplayable)
            made += new
        yield NewProbes(*count_skips(made), replaced, is_last=True)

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

    def _inherited(self, store: Store, watch: Watch, handover: Handover, now: datetime) -> list[Probe]:
        """The warm probes of the revisions that went along, with their baselines and habits."""
        old, renamed = handover.old, handover.renamed
        with store.read() as session:
            ids = [p.id for p in panels(session, [old.id])[old.id] if p.revision in renamed and not p.pinned]
            originals = whole_probes(session, ids).values()
        copies = []
        for probe in originals:
            memory = Memory.from_bytes(probe.memory)
            copy = self.maker.up_to_date(probe, watch, revision=renamed[probe.revision])
            if copy and copy.epoch == probe.epoch and memory.warm:
                memory.freeze(now.timestamp())
                # What the old model accepted says nothing of this one, so only the numbers go along.
                copy.memory = replace(
                    memory, turn=0, sent=0, accepted=0, rejections=0, failures=0, failed_after=-1
                ).to_bytes()
                copies.append(copy)
        return copies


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
