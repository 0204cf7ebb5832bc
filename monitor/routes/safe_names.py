"""Names from logs and replies, made safe to store. A route's name keeps its label's own settings."""

from functools import lru_cache

from detectors.conversation import JsonObject
from monitor.config import Config
from monitor.privacy.key import keyed_hash
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.providers.answer import Answer
from monitor.routes.model_names import shown_name
from monitor.routes.patterns import RoutePatterns
from monitor.routes.router import Router

_LONGEST_NAME = 100


class SafeNames:
    def __init__(self, config: Config, redactor: Redactor, key: bytes) -> None:
        self.patterns = RoutePatterns(config)
        self.redacted = lru_cache(maxsize=4096)(lambda label: redactor.text(label)[:_LONGEST_NAME])
        self.safe = lru_cache(maxsize=1024)(self._safe)
        self.model = lru_cache(maxsize=1024)(self._model)
        self._redactor = redactor
        self._key = key

    def router(self, state: JsonObject | None = None) -> Router:
        """One whose route names may be stored and shown."""
        return Router(self._key, self._redactor.text, state, self.name)

    def served_as(self, answer: Answer) -> tuple[str | None, str | None, str | None]:
        """The served model, its fingerprint and its host."""
        model = self.model(answer.served_model[:200]) if answer.served_model else None
        return model, self.safe(answer.fingerprint), self.safe(answer.host)

    def name(self, label: str) -> str:
        """The label, redacted but for what the config spells out. It may raise RedactionFailed."""
        if self.patterns.names(label):
            return label
        name = self.patterns.with_same_settings(label, self.redacted(label), self.conceal)
        if len(name) > _LONGEST_NAME:
            raise RedactionFailed("error")
        return name

    def digest(self, label: str) -> str:
        return keyed_hash(self._key, label)

    def conceal(self, text: str) -> str:
        """A short keyed hash, for a part of a reply that must be known again but not kept."""
        return self.digest(text)[:8]

    def _model(self, model: str) -> str:
        """As Slack, metrics and reports call it."""
        return shown_name(model, self._redactor) or f"model-{self.conceal(model)}"

    def _safe(self, name: str | None) -> str | None:
        """A provider or a gateway's client may write anything as a name."""
        try:
            return self._redactor.identifier(name[:200]) if name else None
        except RedactionFailed:
            return None
