"""Brings the stored watches and their pinned probes in line with the config, once at start-up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlmodel import select

from detectors.checks import Checklist
from monitor.clock import Clock
from monitor.config import Config
from monitor.config.base import is_pattern
from monitor.errors import UserError
from monitor.logs.exchange import Exchange
from monitor.logs.files.reader import read_log
from monitor.privacy.redactor import Redactor
from monitor.probes.maker import SUITE_REVISION, ProbeMaker
from monitor.probes.suites.suite import load_suite
from monitor.providers import bodies
from monitor.routes.checks import Scorer
from monitor.routes.permissions import may_store, route_patterns
from monitor.routes.replayable import Allowed
from monitor.routes.safe_names import SafeNames
from monitor.routes.skipping import count_skips
from monitor.routes.streams import Entry, Stream, WatchKey, key_of
from monitor.store.erased import add_probes
from monitor.store.leases import Lease
from monitor.store.panels import active_watches, blank_probes, panels, wake_pools
from monitor.store.tables import Watch
from monitor.watches.config_edits import follow_endpoints, follow_labels, name_models, share_labels
from monitor.watches.roster import Roster


@dataclass(frozen=True)
class StartupJob:
    config: Config
    labels: SafeNames
    scorer: Scorer
    redactor: Redactor
    maker: ProbeMaker
    clock: Clock

    def run(self, lease: Lease) -> None:
        config, pinned, now = self.config, self._pinned_streams(), self.clock()
        named = {name: name for name in route_patterns(config) if not is_pattern(name)}
        with lease.store.read() as session:
            unhashed = session.exec(select(Watch.id).filter_by(label_hash=None)).first()
            models = {*session.exec(select(Watch.model)), *(stream.key.model for stream in pinned)}
        shown = {model: self.labels.model(model) for model in models}
        for label in named if unhashed else ():
            self.labels.redacted(label)  # Loading the name model is too slow for the transaction below.
        with lease.write() as session:
            follow_labels(session, config, self.labels, named, now)
            share_labels(session, config, self.labels, now)
            follow_endpoints(session, config)
            roster = Roster(session, config, now)
            pins = {key_of(roster.enrol(stream)): stream for stream in roster.place(pinned)}
            name_models(session, shown)
            watches = active_watches(session)
        for watch in watches:
            self._pin(lease, watch, pins.get(key_of(watch)))
        with lease.write() as session:  # So that each watch's state follows the config at once.
            wake_pools(session, {watch.pool_id for watch in watches}, now)

    def _pin(self, lease: Lease, watch: Watch, stream: Stream | None) -> None:
        now = self.clock()
        with lease.store.read() as session:
            held = {p.request_hash: p.id for p in panels(session, [watch.id])[watch.id] if p.pinned}
        listed = self.maker.by_request(stream.replayable if stream else ())
        # A suite's probes are its incident's baseline, and hold nobody's text, so an edit to them can wait.
        waits = watch.state == "incident" and self.config.route(watch.route).suite and held
        if held.keys() == listed.keys() or waits:
            return
        missing = (entry for digest, entry in listed.items() if digest not in held)
        probes, _ = count_skips(self.maker.make(watch, entry, now) for entry in missing)
        for probe in probes:
            probe.pinned = True
        with lease.write() as session:
            add_probes(session, probes)
            blank_probes(session, [id for digest, id in held.items() if digest not in listed], now)

    def _pinned_streams(self) -> list[Stream]:
        streams: dict[WatchKey, Stream] = {}
        for route in (route for route in self.config.routes if may_store(self.config, route)):
            for entry in (*self._pinned_entries(route), *self._suite_entries(route)):
                key = WatchKey.of(self.config, route, entry.exchange)
                if not key.endpoint:
                    in_suite = entry.revision == SUITE_REVISION
                    where = f"routes.{route}.suite" if in_suite else self.config.routes[route].pinned_log
                    raise UserError(f"{where}: no endpoint serves the model `{key.model}`; add one")
                streams.setdefault(key, Stream(key)).entries.append(entry)
        return list(streams.values())

    def _pinned_entries(self, route: str) -> Iterator[Entry]:
        file = self.config.routes[route].pinned_log
        for logged in read_log(file, self.config.source, quiet=True) if file else ():
            checklist = self.scorer.checklist(route, logged.prompt)
            yield Entry(replace(logged, route=route), "pinned", checklist, Allowed.on(self.config, route))

    def _suite_entries(self, route: str) -> Iterator[Entry]:
        settings = self.config.routes[route]
        if not (suite := settings.suite):
            return
        for probe in load_suite(suite.file, self.redactor, every_wording=suite.every_wording):
            prompt = bodies.prompt_of("openai-chat", probe.request)
            checklist = Checklist(tuple(c for c in probe.checklist.checks if not settings.mutes(c.name)))
            for model in suite.models:
                asked = Exchange(
                    probe.id, "openai-chat", probe.request, None, prompt, None, model, route=route
                )
                yield Entry(
                    asked, SUITE_REVISION, checklist, Allowed(scripts=self.config.privacy.allow_scripts)
                )
