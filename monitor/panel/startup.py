"""Brings the stored panels in line with the config and the code, once at start-up."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from sqlmodel import col, select

from detectors.checks import Checklist
from monitor.errors import UserError
from monitor.judge.trust import reset_if_changed
from monitor.logs.exchange import Exchange
from monitor.logs.files import read_log
from monitor.panel.probes import SUITE_REVISION, expected_judging_cost
from monitor.runtime import Runtime
from monitor.store.leases import Lease
from monitor.store.panels import active_watches, blank_probes, panels, whole_probes
from monitor.store.tables import Probe, Watch
from monitor.suites.suite import load_suite
from monitor.traffic.roster import Roster
from monitor.traffic.streams import Entry, Stream, WatchKey
from monitor.wire import bodies

log = logging.getLogger(__name__)


def prepare_panels(runtime: Runtime, lease: Lease) -> None:
    reset_if_changed(runtime, lease)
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
    """New checks, redactor or judge need a new baseline, or their verdicts would pass for drift."""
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
    log.info(
        "checks, redaction or judge changed: new baseline", extra={"watch": watch.id, "probes": len(stale)}
    )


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
        probe.cost += expected_judging_cost(runtime.config, watch.route, listed[probe.request_hash].exchange)
    costed_by_intake = watch.cost_per_replay and watch.requests_per_day
    if probes and not costed_by_intake:
        watch.cost_per_replay = fmean(probe.cost for probe in probes)
    with lease.write() as session:
        session.add_all([watch, *probes])
        blank_probes(session, [id for digest, id in held.items() if digest not in listed], now)


def _pinned_streams(runtime: Runtime) -> list[Stream]:
    config = runtime.config
    streams: dict[WatchKey, Stream] = {}
    for route, settings in config.routes.items():
        if settings.numbers_only:
            continue
        for entry in (*_pinned_entries(runtime, route), *_suite_entries(runtime, route)):
            model = entry.exchange.model
            key = WatchKey.of(config, route, model, entry.exchange.alias)
            if not key.endpoint:
                where = f"routes.{route}.suite" if entry.revision == SUITE_REVISION else settings.pinned_log
                raise UserError(f"{where}: no endpoint serves the model `{model}`; add one")
            streams.setdefault(key, Stream(key)).entries.append(entry)
    return list(streams.values())


def _pinned_entries(runtime: Runtime, route: str) -> Iterator[Entry]:
    file = runtime.config.routes[route].pinned_log
    for exchange in read_log(file, runtime.config.source, quiet=True) if file else ():
        yield Entry(
            replace(exchange, route=route), "pinned", runtime.scorer.checklist(route, exchange.prompt)
        )


def _suite_entries(runtime: Runtime, route: str) -> Iterator[Entry]:
    settings = runtime.config.routes[route]
    if not (suite := settings.suite):
        return
    for probe in load_suite(suite.file, runtime.redactor, every_wording=suite.every_wording):
        prompt = bodies.prompt_of("openai-chat", probe.request)
        checklist = Checklist(tuple(c for c in probe.checklist.checks if not settings.mutes(c.name)))
        for model in suite.models:
            exchange = Exchange(
                probe.id, "openai-chat", probe.request, None, prompt, None, model, route=route
            )
            yield Entry(exchange, SUITE_REVISION, checklist)
