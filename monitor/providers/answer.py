"""What a provider's response says, whichever API it speaks."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from detectors.conversation import Reply

UNNAMED_MODEL = "unknown"  # For a request that names none, as those to a server of one model may.


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int  # Cached tokens included.
    output_tokens: int  # Hidden reasoning included.
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0  # Those for the one-hour cache included.
    cache_write_1h_tokens: int = 0
    tier: str | None = None  # The service tier.
    regional: bool = False  # Whether the request kept inference within one region.

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True, slots=True)
class Answer:
    reply: Reply
    id: str | None = None
    served_model: str | None = None
    fingerprint: str | None = None
    host: str | None = None  # The serving host, where a router names it.
    usage: Usage | None = None
    first_logprobs: Mapping[str, float] | None = field(default=None, repr=False)  # Only where we call.


class Unusable(Exception):
    """A body or record that holds nothing to score. `reason` is a fixed word, never its text."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


# What reading a body raises when a field is absent or has the wrong type.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)
