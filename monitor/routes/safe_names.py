"""Names from logs and replies, made safe to store. A route's name keeps its label's own settings."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from detectors.conversation import JsonObject
from monitor.config import Config
from monitor.privacy.key import keyed_hash
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.providers.answer import Answer
from monitor.routes.permissions import route_patterns
from monitor.routes.router import Router

_LONGEST_NAME = 100


class SafeNames:
    def __init__(self, config: Config, redactor: Redactor, key: bytes) -> None:
        self._patterns = route_patterns(config)
        self._named = {pattern.casefold() for pattern in self._patterns}
        self.redacted = lru_cache(maxsize=4096)(lambda label: redactor.text(label)[:_LONGEST_NAME])
        self.safe = lru_cache(maxsize=1024)(self._safe)
        self._redactor = redactor
        self._key = key

    def router(self, state: JsonObject | None = None) -> Router:
        """One whose route names may be stored and shown."""
        return Router(self._key, self._redactor.text, state, self.name)

    def served_as(self, answer: Answer) -> tuple[str | None, str | None, str | None]:
        """The served model, its fingerprint and its host."""
        return self.safe(answer.served_model), self.safe(answer.fingerprint), self.safe(answer.host)

    def name(self, label: str) -> str:
        """The label, redacted but for what the config spells out. It may raise RedactionFailed."""
        if label.casefold() in self._named:
            return label
        redacted, matched = self.redacted(label), self._matching(label)
        if self._matching(redacted) == matched:
            return redacted
        name = self._with_spelt_parts(label, redacted, [pattern for pattern, _ in matched])
        if self._matching(name) != matched or len(name) > _LONGEST_NAME:
            raise RedactionFailed("error")
        return name

    def digest(self, label: str) -> str:
        return keyed_hash(self._key, label)

    def conceal(self, text: str) -> str:
        """A short keyed hash, for a part of a reply that must be known again but not kept."""
        return self.digest(text)[:8]

    def _safe(self, name: str | None) -> str | None:
        """A provider or a gateway's client may write anything as a name."""
        try:
            return self._redactor.identifier(name[:200]) if name else None
        except RedactionFailed:
            return None

    def _matching(self, name: str) -> list[tuple[str, bool]]:
        """Some settings mind letter case and some do not, so each pattern comes with how it matches."""
        loose = (each for each in self._patterns if fnmatchcase(name.casefold(), each.casefold()))
        return [(pattern, fnmatchcase(name, pattern)) for pattern in loose]

    def _with_spelt_parts(self, label: str, redacted: str, patterns: list[str]) -> str:
        """Under `emma-*`, `emma-therapy` stays as it is, and `emma-john.smith` reads `emma-3f9a1c2e`."""
        spelt = {part for pattern in patterns for part in re.split(r"[*?]|\[.*?\]", pattern) if part}
        splitter = "|".join(map(re.escape, sorted(spelt, key=len, reverse=True))) or "(?!)"
        parts = re.split(f"({splitter})", label, flags=re.IGNORECASE)
        parts[::2] = [part if part in redacted else self.digest(part)[:8] for part in parts[::2]]
        return "".join(parts)
