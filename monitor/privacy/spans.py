"""What the recognizers find."""

import re
from collections.abc import Iterable
from enum import IntEnum, auto
from typing import NamedTuple

_FREE = re.compile(b"\0+")


class Kind(IntEnum):
    """Where two spans overlap, the kind listed first takes the shared characters."""

    UNREAD = auto()  # A word in a script in which personal data cannot be found.
    SECRET = auto()
    EMAIL = auto()
    IBAN = auto()
    CARD = auto()
    IP = auto()
    BIRTH_DATE = auto()
    PHONE = auto()
    ID = auto()
    TOKEN = auto()  # Random-looking text with nothing to say that it is a secret.
    ADDRESS = auto()
    NAME = auto()


class PiiSpan(NamedTuple):
    kind: Kind
    start: int
    end: int


def disjoint(spans: Iterable[PiiSpan], length: int) -> list[PiiSpan]:
    """Spans that cover the same characters without overlapping."""
    taken = bytearray(length)
    parts = []
    for kind, start, end in sorted(spans, key=lambda span: (span.kind, span.start - span.end)):
        parts += [PiiSpan(kind, *free.span()) for free in _FREE.finditer(taken, start, end)]
        taken[start:end] = b"\1" * (end - start)
    return sorted(parts, key=lambda span: span.start)
