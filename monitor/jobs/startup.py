"""Brings the stored panels in line with the config, once at start-up."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from detectors.checks import Checklist
from monitor.config.base import is_pattern
from monitor.daemon.runtime import Runtime
from monitor.errors import UserError
from monitor.judge.trust import reset_if_changed
from monitor.logs.exchange import Exchange
from monitor.logs.files.whole import read_log
from monitor.probes.maker import SUITE_REVISION
from monitor.probes.suites.suite import load_suite
from monitor.providers import bodies
from monitor.routes.permissions import may_store, route_patterns
from monitor.routes.streams import Entry, Stream, WatchKey
from monitor.store.leases import Lease
from monitor.store.panels import active_watches, blank_probes, panels, wake_pools
from monitor.store.tables import Watch
from monitor.watches.config_edits import follow_endpoints, follow_labels
from monitor.watches.roster import Roster


def prepare_panels(runtime: Runtime, lease: Lease) -> None:
    reset_if_changed(runtime, lease)
    pinned = _pinned_streams(runtime)
    config, now = runtime.config, runtime.clock()
    named = {name: name for name in route_patterns(config) if not is_pattern(name)}
    for label in named:
        runtime.labels.redacted(label)  # Loading the name model is too slow for a transaction.
    with lease.write() as session:
        follow_labels(session, config, runtime.labels, named, now)
        follow_endpoints(session, config)
        roster = Roster(session, config, now)
        pins = {roster.enrol(stream).id: stream for stream in roster.place(pinned)}
        watches = active_watches(session)
    for watch in watches:
        _pin(runtime, lease, watch, pins.get(watch.id))
    with lease.write() as session:  # So that each watch's state follows the config at once.
        wake_pools(session, {watch.pool_id for watch in watches}, now)


def _pin(runtime: Runtime, lease: Lease, watch: Watch, stream: Stream | None) -> None:
    now = runtime.clock()
    with runtime.store.read() as session:
        held = {p.request_hash: p.id for p in panels(session, [watch.id])[watch.id] if p.pinned}
    listed = {runtime.probes.request_hash(entry): entry for entry in (stream.replayable if stream else ())}
    # A suite's probes are its incident's baseline, and hold nobody's text, so an edit to them can wait.
    waits = watch.state == "incident" and runtime.config.route(watch.route).suite and held
    if held.keys() == listed.keys() or waits:
        return
    missing = (entry for digest, entry in listed.items() if digest not in held)
    probes = list(runtime.probes.make(watch, missing, now, Counter()))
    for probe in probes:
        probe.pinned = True
    with lease.write() as session:
        session.add_all(probes)
        blank_probes(session, [id for digest, id in held.items() if digest not in listed], now)


def _pinned_streams(runtime: Runtime) -> list[Stream]:
    config = runtime.config
    streams: dict[WatchKey, Stream] = {}
    for route, settings in config.routes.items():
        if not may_store(config, route):
            continue
        for entry in (*_pinned_entries(runtime, route), *_suite_entries(runtime, route)):
            key = WatchKey.of(config, route, entry.exchange)
            if not key.endpoint:
                where = f"routes.{route}.suite" if entry.revision == SUITE_REVISION else settings.pinned_log
                raise UserError(f"{where}: no endpoint serves the model `{key.model}`; add one")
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
