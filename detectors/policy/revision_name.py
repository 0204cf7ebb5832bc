"""How a revision is named: the router writes the name, and the live lane reads it."""

from typing import NamedTuple, Self


class RevisionName(NamedTuple):
    """Three digests. A new kind of message is traffic, while a new set-up or wording is an edit."""

    setup: str  # The model, the system prompt and the parameters.
    kind: str  # Shared by messages whose fixed words are mostly the same.
    wording: str  # Those words exactly.

    def __str__(self) -> str:
        return ".".join(self)

    @classmethod
    def parse(cls, name: str) -> Self:
        setup, _, rest = name.partition(".")
        kind, _, wording = rest.rpartition(".")
        return cls(setup, kind, wording)
