"""Replaces personal data and secrets with surrogates. Importing this loads no model."""

import hashlib
import re
import threading
from collections.abc import Callable, Container, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from detectors.conversation import JsonObject
from monitor.config.privacy import PrivacyConfig
from monitor.errors import UserError
from monitor.privacy import models
from monitor.privacy.bodies import Value, Walker
from monitor.privacy.failure import Deadline, Reason, RedactionFailed
from monitor.privacy.key import keyed_hash
from monitor.privacy.spans import Kind

if TYPE_CHECKING:
    from monitor.privacy.rewriter import Rewriter

__all__ = ["RedactionFailed", "Redactor"]

RULES_VERSION = 2  # Raise it with any change to what is found or to the surrogates.
MOST_CHARACTERS = 4_000_000

T = TypeVar("T")


class Redactor:
    """Thread-safe. Every method either returns redacted text or raises `RedactionFailed`."""

    def __init__(self, settings: PrivacyConfig, key: bytes) -> None:
        self._settings, self._key = settings, key
        self._loading = threading.Lock()
        self._rewriter: Rewriter | None = None

    @cached_property
    def version(self) -> str:
        own = self._settings
        shaping = (models.VERSION, *map(sorted, (own.patterns, own.allow, own.allow_scripts)))
        digest = hashlib.sha256(repr(shaping).encode() + (own.presidio.read_bytes() if own.presidio else b""))
        return f"{RULES_VERSION}-{digest.hexdigest()[:8]}"

    def text(self, text: str) -> str:
        """A label or a message. It is needed in some form, so words in a script that cannot be read go."""
        return self._guarded(lambda: self._redact([Value(text)], "", refuse_unread=False)[Value(text)][0])

    def reply(self, text: str, prompt_text: str) -> str:
        """A reply to an already redacted prompt, whose surrogates it may repeat."""
        return self._guarded(lambda: self._redact([Value(text)], prompt_text)[Value(text)][0])

    def identifier(self, record_id: str) -> str:
        """The id itself, however random it looks, unless it holds personal data; then a keyed hash of it."""

        def holds_personal_data() -> bool:
            [found] = self._loaded().find([Value(record_id)], Deadline(self._settings.timeout)).values()
            values = ((kind, record_id[start:end]) for kind, start, end in found.spans)
            return any(kind is not Kind.TOKEN and not _is_serial(kind, value) for kind, value in values)

        return keyed_hash(self._key, record_id) if self._guarded(holds_personal_data) else record_id

    def body(self, body: JsonObject) -> JsonObject:
        """A wire request or response, or an object that holds several which belong together."""
        return self.with_surrogates(body)[0]

    def with_surrogates(
        self, body: JsonObject, earlier: Sequence[str] = (), spared: Container[str] = ()
    ) -> tuple[JsonObject, list[str]]:
        """The redacted body, and the surrogates in it.

        Given its `earlier` surrogates, a body that is redacted again changes only where more is found.
        `spared` holds the bytes of files, in which nothing can be found.
        """

        def redact() -> tuple[JsonObject, list[str]]:
            values: list[Value] = []

            def note(value: Value) -> str:
                values.append(value)
                return value.text

            Walker(note, spared).body(body)
            results = self._redact(values, "\n".join(earlier))
            surrogates = {*earlier, *(each for _, own in results.values() for each in own)}
            return Walker(lambda value: results[value][0], spared).body(body), sorted(surrogates)

        return self._guarded(redact)

    def _redact(
        self, values: list[Value], kept: str, *, refuse_unread: bool = True
    ) -> dict[Value, tuple[str, list[str]]]:
        if sum(len(value.text) for value in values) > MOST_CHARACTERS:
            raise RedactionFailed("too_large")
        rewriter = self._loaded()
        found = rewriter.find(dict.fromkeys(values), Deadline(self._settings.timeout))
        if refuse_unread and any(span.kind is Kind.UNREAD for each in found.values() for span in each.spans):
            raise RedactionFailed("script")
        return {value: rewriter.rewrite(spans, kept) for value, spans in found.items()}

    def _loaded(self) -> "Rewriter":
        with self._loading:
            if self._rewriter is None:
                from monitor.privacy.rewriter import Rewriter

                self._rewriter = Rewriter(self._settings, self._key)
            return self._rewriter

    @staticmethod
    def _guarded(work: Callable[[], T]) -> T:
        reason: Reason
        try:
            return work()
        except (RedactionFailed, UserError):
            raise
        except TimeoutError:
            reason = "timeout"
        except Exception:
            reason = "error"
        raise RedactionFailed(reason)  # Out here, it is not chained to an error that may quote the text.


def _is_serial(kind: Kind, value: str) -> bool:
    """One long counter in ten passes the card checksum, and a padded one starts like a phone number."""
    return bool(re.fullmatch(r"00\d+" if kind is Kind.PHONE else r"\d{17,}", value)) and kind is not Kind.ID
