"""The place where something beyond the rules, such as a model, can join in scoring replies."""

from monitor.config.endpoints import Endpoint
from monitor.providers.answer import Usage

Call = tuple[Endpoint, str, Usage]  # With the model that is called.


class Grader:
    """What probes must know of it. This one stands for none: it changes nothing and costs nothing."""

    def version(self, route: str) -> str:
        """Its verdicts on the route can be compared only while this stays the same."""
        return ""

    def calls(self, route: str, replay: Usage) -> list[Call]:
        """Those that it usually makes to score one replay of this size."""
        return []
