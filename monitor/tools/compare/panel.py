"""Finds the probes to compare on: the daemon's panels, else fresh ones from the logs or a file."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from alerts.phrases import listing
from detectors.change.effects import FEWEST_PROBES
from detectors.checks.traits import TraitMaker
from detectors.names import is_named
from detectors.policy.memory import Memory
from monitor.errors import UserError
from monitor.logs.exchange import Skip
from monitor.logs.reasons import by_reason
from monitor.logs.sources import open_source
from monitor.probes.suites.suite import load_suite
from monitor.providers import bodies
from monitor.routes.permissions import is_unconfirmed, may_store
from monitor.routes.safe_names import SafeNames
from monitor.routes.skipping import count_skips
from monitor.routes.streams import WatchKey, key_of
from monitor.store.database import open_store
from monitor.store.incidents import open_regressions
from monitor.store.keys import key_of_store
from monitor.store.panels import active_watches, panels, whole_probes
from monitor.store.tables import Probe, Watch
from monitor.tools.compare.files import read_requests
from monitor.tools.compare.tasks import Baseline, Side, Task
from monitor.tools.preview import Preview, Previewer

_LIST_ROUTE = "prompts"
_SHIPPED = ("behaviour", "behavior")  # The first is also the route of any suite.
_USUAL_REPLY_TOKENS = 300


class ProbeFinder:
    """`say` is told where the probes came from."""

    def __init__(self, previewer: Previewer, routes: Sequence[str], say: Callable[[str], object]) -> None:
        self._previewer = previewer
        self._config = previewer.config
        self._routes = routes
        self._say = say
        self._numbers = count()

    def find(self, sides: Sequence[Side], file: Path | None) -> list[Task]:
        config = self._config
        if file:
            route = self._routes[0] if self._routes else _LIST_ROUTE
            exchanges = deque(
                read_requests(file, config.source, sides[0].model, route), config.source.sample_size
            )
            return self._fresh(self._previewer.of(list(exchanges), Counter()), sides, str(file))
        if len(stored := self._stored(sides)) >= FEWEST_PROBES:
            self._say(f"Probes: {len(stored):,} from the daemon's panels.")
            return stored
        if not (config.source.file or config.source.kafka):
            raise UserError("no panel is stored for this; give prompts with --from FILE, or set `source`")
        sample = open_source(config.source).sample({})
        return self._fresh(self._previewer.of(*sample.exchanges_and_skips()), sides, "the newest logs")

    def suite(self, name: str) -> list[Task]:
        """The suite that ships with driftpanel, or the user's own in the file `name`."""
        probes = load_suite(None if name.lower() in _SHIPPED else Path(name), self._previewer.redactor)
        if len(probes) < FEWEST_PROBES:
            raise UserError(f"a comparison needs {FEWEST_PROBES} probes; add some to {name}")
        return [
            Task(
                n, _SHIPPED[0], "openai-chat", p.request, False, p.checklist, _USUAL_REPLY_TOKENS, p.dimension
            )
            for n, p in enumerate(probes)
        ]

    def _stored(self, sides: Sequence[Side]) -> list[Task]:
        with closing(open_store(self._config)) as store, store.read() as session:
            watches = sorted(active_watches(session), key=lambda watch: -watch.requests_per_day)
            held = panels(session, [watch.id for watch in watches])
            chosen = self._chosen([watch for watch in watches if held[watch.id]], sides)
            # A panel lists its oldest first, and the newest are most like today's traffic.
            owners = {p.id: watch for watch in chosen for p in held[watch.id][-self._config.compare.probes :]}
            probes = whole_probes(session, owners)
            incidents = {
                watch.id: incident.id
                for incident, watch in open_regressions(session)
                if incident.cause == "upstream" and _serves(sides[0], watch) and not sides[0].system
            }
            key = key_of_store(self._config, store) if any(w.id in incidents for w in chosen) else b""
        conceal, tasks = SafeNames(self._config, self._previewer.redactor, key).conceal, []
        for id, stored in probes.items():
            watch = owners[id]
            probe = self._previewer.maker.up_to_date(stored, watch)
            if not (probe and self._may_hold(probe, watch)):
                continue
            task = self._task(probe, key_of(watch))
            if watch.id in incidents and probe.request == stored.request:
                maker = TraitMaker(conceal, tuple(self._config.route(watch.route).muted))
                usual = Memory.from_bytes(stored.memory).usual
                task = replace(task, baseline=Baseline(incidents[watch.id], usual, maker))
            tasks.append(task)
        return tasks

    def _may_hold(self, probe: Probe, watch: Watch) -> bool:
        """The daemon drops probes with files at its next start, if the route no longer allows them."""
        return not probe.holds_files or self._config.route(watch.route).replay_files

    def _fresh(self, seen: Preview, sides: Sequence[Side], origin: str) -> list[Task]:
        usable = [stream for stream in seen.streams if stream.replayable]
        skipped = seen.skipped + count_skips(e.request for stream in seen.streams for e in stream.entries)[1]
        watches = [Watch(id=place, **stream.key._asdict()) for place, stream in enumerate(usable)]
        tasks: list[Task] = []
        distinct = 0
        for stream in (usable[watch.id] for watch in self._chosen(watches, sides)):
            distinct += len(self._previewer.maker.by_request(stream.replayable))
            full = len(tasks) + self._config.compare.probes
            for probe in self._previewer.probes(stream):
                if isinstance(probe, Skip):
                    skipped[str(probe)] += 1
                else:
                    tasks.append(self._task(probe, stream.key))
                if len(tasks) == full:
                    break
        left_out = f" Skipped: {by_reason(skipped)}." if skipped else ""
        if len(tasks) < FEWEST_PROBES:
            routes = listing(sorted({stream.key.route for stream in usable}), 10) or "none"
            raise UserError(
                f"a comparison needs {FEWEST_PROBES} different requests that may be sent, and found "
                f"{len(tasks)} in {origin} (routes there: {routes}); give more with --from FILE, "
                f"or check --route, `privacy` and `numbers_only`.{left_out}"
            )
        self._say(f"Probes: {len(tasks):,} of {distinct:,} different requests in {origin}.{left_out}")
        return tasks

    def _chosen(self, busiest_first: Sequence[Watch], sides: Sequence[Side]) -> list[Watch]:
        """A watch for each route: the routes of the old model, else of a new one, else all of them."""
        allowed = [watch for watch in busiest_first if self._may_send(watch)]
        served = ([watch for watch in allowed if _serves(side, watch)] for side in sides)
        preferred = next(filter(None, served), allowed)
        by_route: dict[str, Watch] = {}
        for watch in [*preferred, *(allowed if self._routes else ())]:
            by_route.setdefault(watch.route, watch)
        if others := sorted({watch.route for watch in allowed} - by_route.keys()):
            self._say(f"Left out, as other models serve them: {listing(others)}. --route '*' adds them.")
        return list(by_route.values())

    def _may_send(self, watch: Watch) -> bool:
        config, route = self._config, watch.route
        asked = is_named(route, self._routes or ["*"])
        return asked and may_store(config, route) and not is_unconfirmed(config, watch.redacted_under)

    def _task(self, probe: Probe, watch: WatchKey) -> Task:
        most = bodies.prompt_of(probe.api, probe.request).max_tokens or probe.output_tokens
        expected = max(round(min(probe.output_tokens, most)), 1)
        checklist = self._previewer.scorer.load(probe.checks)
        task = Task(
            next(self._numbers), watch.route, probe.api, probe.request, probe.streamed, checklist, expected
        )
        return replace(task, served_by=(watch.endpoint, watch.model))


def _serves(side: Side, watch: Watch) -> bool:
    return watch.endpoint == side.endpoint.name and side.model in (watch.model, watch.alias)
