"""Finds the probes to compare on: the daemon's panels, else fresh ones from the logs or a file."""

import secrets
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import closing
from fnmatch import fnmatchcase
from itertools import count, islice
from pathlib import Path

from alerts.phrases import listing
from detectors.change.intervals import FEWEST_PROBES
from monitor.clock import utc_now
from monitor.config import Config
from monitor.errors import UserError
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.sources import open_source
from monitor.privacy.redactor import Redactor
from monitor.probes.maker import ProbeMaker
from monitor.probes.selection import best_first
from monitor.probes.suites.suite import load_suite
from monitor.providers import bodies
from monitor.routes.checks import Scorer
from monitor.routes.permissions import is_unconfirmed, may_store
from monitor.routes.streams import safe_router, sort_traffic
from monitor.store.database import open_store
from monitor.store.panels import active_watches, panels, whole_probes
from monitor.store.tables import Probe, Watch
from monitor.tools.compare.files import read_requests
from monitor.tools.compare.tasks import Side, Task

_LIST_ROUTE = "prompts"
_SHIPPED = ("behaviour", "behavior")  # The first is also the route of any suite.
_USUAL_REPLY_TOKENS = 300


class Gatherer:
    """Stores nothing, and redacts under a throw-away key. `say` is told where the probes came from."""

    def __init__(self, config: Config, routes: Sequence[str], say: Callable[[str], object]) -> None:
        self._config = config
        self._routes = routes
        self._say = say
        self._key = secrets.token_bytes(32)
        self._numbers = count()
        self.scorer = Scorer(config)
        self.redactor = Redactor(config.privacy, self._key)
        self._maker = ProbeMaker(config, self.scorer, self.redactor, self._key)

    def gather(self, sides: Sequence[Side], file: Path | None) -> list[Task]:
        config = self._config
        if file:
            route = self._routes[0] if self._routes else _LIST_ROUTE
            exchanges = deque(
                read_requests(file, config.source, sides[0].model, route), config.source.sample_size
            )
            return self._fresh(list(exchanges), Counter(), sides, str(file))
        if len(stored := self._stored(sides)) >= FEWEST_PROBES:
            self._say(f"Probes: {len(stored):,} from the daemon's panels.")
            return stored
        if not (config.source.file or config.source.kafka):
            raise UserError("no panel is stored for this; give prompts with --from FILE, or set `source`")
        sample = open_source(config.source).sample({})
        return self._fresh(*sample.read(), sides, "the newest logs")

    def suite(self, name: str) -> list[Task]:
        """The suite that ships with driftpanel, or the user's own in the file `name`."""
        probes = load_suite(None if name.lower() in _SHIPPED else Path(name), self.redactor)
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
        current = ((self._maker.up_to_date(probe, owners[id]), owners[id]) for id, probe in probes.items())
        return [self._task(probe, watch.route) for probe, watch in current if probe]

    def _fresh(
        self, exchanges: list[Exchange], skipped: Counter[str], sides: Sequence[Side], origin: str
    ) -> list[Task]:
        config, now = self._config, utc_now()
        streams = sort_traffic(
            exchanges, config, safe_router(config, self.redactor, self._key), self.scorer, skipped
        )
        usable = [stream for stream in streams if stream.replayable]
        requests = (entry.request for stream in streams for entry in stream.entries)
        skipped.update(request.reason for request in requests if isinstance(request, Skip))
        watches = [Watch(id=place, **stream.key._asdict()) for place, stream in enumerate(usable)]
        tasks: list[Task] = []
        distinct = 0
        for watch in self._chosen(watches, sides):
            entries = {self._maker.request_hash(entry): entry for entry in usable[watch.id].replayable}
            distinct += len(entries)
            probes = self._maker.make(watch, best_first(list(entries.values())), now, skipped)
            tasks += [self._task(probe, watch.route) for probe in islice(probes, config.compare.probes)]
        reasons = ", ".join(f"{reason} {number:,}" for reason, number in (+skipped).most_common())
        left_out = f" Skipped: {reasons}." if reasons else ""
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
        asked = any(route == name or fnmatchcase(route, name) for name in self._routes or ["*"])
        return asked and may_store(config, route) and not is_unconfirmed(config, watch.redacted_under)

    def _task(self, probe: Probe, route: str) -> Task:
        most = bodies.prompt_of(probe.api, probe.request).max_tokens or probe.output_tokens
        expected = max(round(min(probe.output_tokens, most)), 1)
        checklist = self.scorer.load(probe.checks)
        return Task(next(self._numbers), route, probe.api, probe.request, probe.streamed, checklist, expected)


def _serves(side: Side, watch: Watch) -> bool:
    return watch.endpoint == side.endpoint.name and side.model in (watch.model, watch.alias)
