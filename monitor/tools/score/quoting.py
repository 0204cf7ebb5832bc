"""How much of a log's own text `score` shows: none of its prompts, a redacted copy, or all."""

import secrets
from collections import defaultdict
from dataclasses import fields
from functools import cache
from typing import NamedTuple

from detectors.checks import Check, Rule
from detectors.checks.learning import ROUTE_REPLIES
from detectors.checks.traits import fixed_words_of
from detectors.conversation import Reply
from monitor.config import Config
from monitor.logs.exchange import Exchange
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.privacy.reply_names import is_harmless
from monitor.providers import bodies
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.routes.checks import Scorer
from monitor.routes.permissions import may_read, may_store

_HIDDEN = "[redacted]"


class CheckText(NamedTuple):
    asks: str | None  # None where it would quote the prompt, and may not.
    source: str | None


def check_text(check: Check, quoting: bool) -> CheckText:
    if quoting:
        return CheckText(check.describe(), check.source.words if check.source else None)
    return CheckText(None if _holds_text(check.rule) else check.describe(), None)


def hidden_mark(mark: str) -> str:
    return mark if fixed_words_of(mark) == mark else f"{fixed_words_of(mark)} *"


def _holds_text(rule: Rule) -> bool:
    """Whether a setting is anything but a number or one of the fixed words that its type lists."""
    return any(
        value and not isinstance(value, int | float) and repr(value) not in declared
        for name, declared in _settings(type(rule))
        for value in [getattr(rule, name)]
    )


@cache
def _settings(kind: type[Rule]) -> list[tuple[str, str]]:
    return [(field.name, str(field.type)) for field in fields(kind)]


class Quoter:
    """Redacts what is shown of single records, under a throw-away key. The model loads on first use."""

    def __init__(self, config: Config, scorer: Scorer) -> None:
        self._config, self._scorer = config, scorer
        self._redactor = Redactor(config.privacy, secrets.token_bytes(32))
        self._routes = {name: name for name in config.routes}
        self._replies: defaultdict[str, list[tuple[Reply, str]]] = defaultdict(list)

    def checks(self, route: str, exchange: Exchange) -> dict[str, Check]:
        """The checks by name, inferred again from the redacted request.

        Redacting only their words would miss what takes context to find, such as a name on its own.
        """
        if not self._may_quote(route, exchange):
            return {}
        try:
            prompt = bodies.prompt_of(exchange.api, self._redactor.body(exchange.request))
        except (RedactionFailed, Unusable, *MISSHAPEN):
            return {}
        return {check.name: check for check in self._scorer.checklist(route, prompt).checks}

    def id(self, record: str) -> str:
        try:
            return self._redactor.identifier(record)
        except RedactionFailed:
            return _HIDDEN

    def note(self, route: str, exchange: Exchange) -> None:
        """Keeps a route's first replies, since a habit's text is shown only from one that may be quoted."""
        if exchange.answer and len(self._replies[route]) < ROUTE_REPLIES and self._may_quote(route, exchange):
            self._replies[route].append((exchange.answer.reply, ""))

    def shows(self, route: str, mark: str) -> bool:
        return is_harmless(self._redactor, mark, self._replies[route])

    def _may_quote(self, route: str, exchange: Exchange) -> bool:
        return may_store(self._config, route) and may_read(self._config, exchange, route)

    def route(self, name: str) -> str:
        """A number and not a surrogate, which would pass for a name to put in the config."""
        if name not in self._routes:
            try:
                harmless = self._redactor.text(name) == name
            except RedactionFailed:
                harmless = False
            self._routes[name] = name if harmless else f"{_HIDDEN} {len(self._routes) + 1}"
        return self._routes[name]
