"""Brings the stored panels in line with the config and the code, once at start-up."""

import logging
from collections import Counter
from dataclasses import replace
from statistics import fmean

from sqlmodel import col, select

from monitor.errors import UserError
from monitor.logs.files import read_log
from monitor.runtime import Runtime
from monitor.store.leases import Lease
from monitor.store.panels import active_watches, blank_probes, panels, whole_probes
from monitor.store.tables import Probe, Watch
from monitor.traffic.roster import Roster
from monitor.traffic.streams import Entry, Stream, WatchKey

log = logging.getLogger(__name__)


def prepare_panels(runtime: Runtime, lease: Lease) -> None:
    pinned = _pinned_streams(runtime)
    with lease.write() as session:
        roster = Roster(session, runtime.config, runtime.clock())
        roster.follow_config()
        pins = {roster.enrol(stream.key).id: stream for stream in pinned}
        watches = active_watches(session)
    for watch in watches:
        _reissue_stale(runtime, lease, watch)
        _pin(runtime, lease, watch, pins.get(watch.id))


def _reissue_stale(runtime: Runtime, lease: Lease, watch: Watch) -> None:
    """New checks or a new redactor need a new baseline, or their verdicts would pass for drift."""
    with runtime.store.read() as session:
        outdated = select(Probe.id).where(
            Probe.watch_id == watch.id,
            Probe.epoch != runtime.probes.epoch(watch.route),
            col(Probe.retired_at).is_(None),
        )
        stale = whole_probes(session, session.exec(outdated).all())
    if not stale:
        return
    copies = {id: runtime.probes.reissue(probe, watch) for id, probe in stale.items()}
    with lease.write() as session:
        unerased = whole_probes(session, copies)
        session.add_all([copy for id, copy in copies.items() if copy and id in unerased])
        blank_probes(session, copies, runtime.clock())
    log.info("checks or redaction changed: new baseline", extra={"watch": watch.id, "probes": len(stale)})


def _pin(runtime: Runtime, lease: Lease, watch: Watch, stream: Stream | None) -> None:
    now = runtime.clock()
    with runtime.store.read() as session:
        held = {p.request_hash: p.id for p in panels(session, [watch.id])[watch.id] if p.pinned}
    listed = {runtime.probes.request_hash(entry): entry for entry in (stream.replayable if stream else ())}
    if held.keys() == listed.keys():
        return
    missing = (entry for digest, entry in listed.items() if digest not in held)
    probes = list(runtime.probes.make(watch, missing, now, Counter()))
    for probe in probes:
        probe.pinned = True
    if probes and not watch.cost_per_replay:
        watch.cost_per_replay = fmean(probe.cost for probe in probes)
    with lease.write() as session:
        session.add_all([watch, *probes])
        blank_probes(session, [id for digest, id in held.items() if digest not in listed], now)


def _pinned_streams(runtime: Runtime) -> list[Stream]:
    config = runtime.config
    streams: dict[WatchKey, Stream] = {}
    for route, settings in config.routes.items():
        if settings.pinned is None or settings.numbers_only:
            continue
        for exchange in read_log(settings.pinned, config.source, quiet=True):
            key = WatchKey.of(config, route, exchange.model, exchange.alias)
            if not key.endpoint:
                raise UserError(
                    f"{settings.pinned}: no endpoint serves the model `{exchange.model}`; add one"
                )
            checklist = runtime.scorer.checklist(route, exchange.prompt)
            entry = Entry(replace(exchange, route=route), "pinned", checklist)
            streams.setdefault(key, Stream(key)).entries.append(entry)
    return list(streams.values())
