"""Which records driftpanel may look at."""

from fnmatch import fnmatchcase

import jmespath
from jmespath.exceptions import JMESPathError

from monitor.config.privacy import Privacy
from monitor.logs.exchange import Exchange

# YAML reads an unquoted `yes` as true, and logs spell consent in all of these ways.
_TRUTH = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}


def in_scope(settings: Privacy, exchange: Exchange, route: str | None = None) -> bool:
    """Whether the record matches every `include` field and no `exclude` field.

    `route` is the route that the record was grouped into; without it, the log's own label is used.
    """

    def matches(path: str, patterns: tuple[str, ...]) -> bool:
        found = (route or exchange.route) if path == "route" else jmespath.search(path, exchange.record)
        return _fits(found, patterns)

    try:
        included = all(matches(*rule) for rule in settings.include.items())
        return included and not any(matches(*rule) for rule in settings.exclude.items())
    except JMESPathError:
        return False  # A rule that cannot be evaluated on this record must not let it through.


def route_in_scope(settings: Privacy, route: str) -> bool:
    """By the rules on routes alone, which are the only ones that can be applied to what is stored."""
    included = "route" not in settings.include or _fits(route, settings.include["route"])
    return included and not _fits(route, settings.exclude.get("route", ()))


def _fits(found: object, patterns: tuple[str, ...]) -> bool:
    values = found if isinstance(found, list) else [found]
    texts = [str(value).strip().casefold() for value in values if value is not None]
    return any(
        _TRUTH.get(text) == pattern or fnmatchcase(text, pattern) for text in texts for pattern in patterns
    )
