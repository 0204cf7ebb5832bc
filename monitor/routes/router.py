"""Says which product feature (route) an exchange belongs to, and which revision of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from pydantic import TypeAdapter

from detectors.conversation import JsonObject, Prompt
from monitor.logs.exchange import Exchange
from monitor.routes.prompt_templates.clusters import GENERAL, MAX_CLUSTERS, Clusters, ClusterState
from monitor.routes.prompt_templates.hashing import Hasher
from monitor.routes.prompt_templates.prompt_text import is_stock
from monitor.routes.prompt_templates.revisions import Revisions, RevisionState


@dataclass
class _State:
    clusters: ClusterState = field(default_factory=ClusterState)
    revisions: dict[str, RevisionState] = field(default_factory=dict)


_STATE = TypeAdapter(_State)


class Router:
    """Learns as it goes. Its state holds route names and hashes under `key`, and no other text."""

    def __init__(
        self,
        key: bytes = b"",
        redact: Callable[[str], str] = str,
        state: JsonObject | None = None,
        name_label: Callable[[str], str] | None = None,
    ) -> None:
        self._state = _STATE.validate_python(state or {})
        self._hasher = Hasher(key)
        self._clusters = Clusters(self._state.clusters, self._hasher, redact)
        self._revisions: dict[str, Revisions] = {}
        self._of_label = lru_cache(maxsize=4096)(name_label or redact)
        self._of_system_prompt = lru_cache(maxsize=512)(self._clusters.of_system_prompt)

    def state(self) -> JsonObject:
        saved: JsonObject = _STATE.dump_python(self._state, mode="json")
        return saved

    def own_names(self) -> set[str]:
        """Of the routes that it named itself, for want of a label."""
        return set(self._state.clusters.wordings)

    def learn(self, exchange: Exchange) -> None:
        """Do this for a whole batch, so that its first exchanges are then placed as well as its last."""
        self.revision_of(exchange, self.route_of(exchange))

    def routed(self, exchanges: Iterable[Exchange], at_once: int) -> Iterator[tuple[str, Exchange]]:
        """Each of a long log with its route, which is learnt from so many at a time."""
        remaining = iter(exchanges)
        while batch := list(islice(remaining, at_once)):
            for exchange in batch:
                self.route_of(exchange)
            yield from ((self.route_of(exchange), exchange) for exchange in batch)

    def route_of(self, exchange: Exchange) -> str:
        if exchange.route:
            return self._of_label(exchange.route)
        system = system_prompt(exchange.prompt)
        if is_stock(system):
            return self._clusters.of_user_message(first_message(exchange.prompt))
        return self._of_system_prompt(system)

    def revision_of(self, exchange: Exchange, route: str) -> str:
        # Later messages of a conversation are the user's own; a template is in the first.
        message = "" if route == GENERAL else first_message(exchange.prompt)
        model = exchange.alias or exchange.model
        return self._revisions_of(route).digest(
            model, exchange.request, system_prompt(exchange.prompt), message
        )

    def _revisions_of(self, route: str) -> Revisions:
        if route not in self._revisions:
            states = self._state.revisions
            if route not in states and len(states) >= 2 * MAX_CLUSTERS:
                rarest = min(states, key=lambda name: states[name].requests)
                del states[rarest]
                self._revisions.pop(rarest, None)
            self._revisions[route] = Revisions(states.setdefault(route, RevisionState()), self._hasher)
        return self._revisions[route]


def system_prompt(prompt: Prompt) -> str:
    return "\n\n".join(turn.text for turn in prompt.turns if turn.role == "system")


def first_message(prompt: Prompt) -> str:
    return next((turn.text for turn in prompt.turns if turn.role == "user"), "")
