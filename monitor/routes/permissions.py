"""The one rule for what may be read, what text may be stored, and where it may be sent or shown."""

from hashlib import sha256
from typing import NamedTuple

import jmespath
from jmespath.exceptions import JMESPathError

from detectors.names import is_named
from monitor.config import Config
from monitor.config.base import is_pattern
from monitor.config.endpoints import Endpoint
from monitor.logs.exchange import Exchange

# YAML reads an unquoted `yes` as true, and logs spell consent in all of these ways.
_TRUTH = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}


class Served(NamedTuple):
    """What the logs say of where a request went."""

    model: str
    alias: str | None = None
    vendor: str | None = None

    @classmethod
    def of(cls, exchange: Exchange) -> "Served":
        return cls(exchange.model, exchange.alias, exchange.vendor)


def may_read(config: Config, exchange: Exchange, route: str | None = None) -> bool:
    """Whether the record matches every `include` field and no `exclude` field.

    `route` is the route that the record was grouped into; without it, the log's own label is used.
    """

    def matches(path: str, patterns: tuple[str, ...]) -> bool:
        found = (route or exchange.route) if path == "route" else jmespath.search(path, exchange.record)
        return _fits(found, patterns)

    try:
        included = all(matches(*rule) for rule in config.privacy.include.items())
        return included and not any(matches(*rule) for rule in config.privacy.exclude.items())
    except JMESPathError:
        return False  # A rule that cannot be evaluated on this record must not let it through.


def may_watch(config: Config, route: str) -> bool:
    """By the rules on routes alone, which are the only ones that can be applied to what is stored."""
    include, exclude = config.privacy.include, config.privacy.exclude
    return ("route" not in include or _fits(route, include["route"])) and not _fits(
        route, exclude.get("route", ())
    )


def may_store(config: Config, route: str) -> bool:
    """Text that may not be stored may not be sent or shown either."""
    return may_watch(config, route) and not config.route(route).numbers_only


def may_judge(config: Config, route: str) -> bool:
    return bool(config.judge and is_named(route, config.judge.routes)) and may_store(config, route)


def may_share(config: Config, route: str) -> bool:
    """In Slack, reports and exports."""
    return is_named(route, config.privacy.share_examples) and may_store(config, route)


def endpoints_for(config: Config, served: Served) -> list[Endpoint]:
    """Those that serve the model or, failing that, the gateway's alias for it. Only a lone one may be used.

    An alias is the gateway's own word, and says nothing of who may be sent the request in public.
    """
    by_model = [each for each in config.endpoints if each.serves(served.model, served.vendor)]
    private = (each for each in config.endpoints if served.alias and not each.vendor)
    return by_model or [each for each in private if each.serves(served.alias or "")]


def route_patterns(config: Config) -> list[str]:
    """Every name and pattern by which the config picks out routes."""
    privacy, judged = config.privacy, config.judge.routes if config.judge else ()
    scoped = (*privacy.include.get("route", ()), *privacy.exclude.get("route", ()))
    return list(dict.fromkeys((*config.routes, *privacy.share_examples, *judged, *scoped)))


def restrictions(config: Config) -> str:
    """A digest of the patterns that keep routes' text in; empty if there are none.

    They apply to a label as it was logged. A route whose name was redacted under other restrictions may be
    one that these forbid, so nothing of it is sent until its next record shows that.
    """
    private = (name for name, route in config.routes.items() if route.numbers_only)
    patterns = sorted(filter(is_pattern, (*private, *config.privacy.exclude.get("route", ()))))
    return sha256(repr(patterns).encode()).hexdigest()[:12] if patterns else ""


def is_unconfirmed(config: Config, redacted_under: str | None) -> bool:
    return redacted_under is not None and restrictions(config) not in ("", redacted_under)


def _fits(found: object, patterns: tuple[str, ...]) -> bool:
    values = found if isinstance(found, list) else [found]
    texts = [str(value).strip().casefold() for value in values if value is not None]
    return any(_TRUTH.get(text) in patterns or is_named(text, patterns) for text in texts)
