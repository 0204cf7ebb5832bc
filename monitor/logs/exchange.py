"""One logged request and reply, or the reason that a record holds none."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from detectors.conversation import JsonObject, Prompt
from monitor.config.endpoints import ApiName
from monitor.logs.reasons import counted_as
from monitor.providers.answer import Answer


class Span(NamedTuple):
    """A record's place in its trace."""

    trace: str
    id: str | None
    parent: str | None
    name: str | None
    library: str | None


@dataclass(frozen=True, slots=True, repr=False)  # No repr: raw text must not reach a log line.
class Exchange:
    """Raw text, which lives only in memory. Bodies of APIs that are not replayed arrive as `openai-chat`."""

    id: str
    api: ApiName
    request: JsonObject
    response: JsonObject | None  # In chat form, with any stream put together; None if none was logged.
    prompt: Prompt
    answer: Answer | None
    model: str  # The model that was asked for; behind a gateway, the deployment's and not the alias.
    alias: str | None = None
    vendor: str | None = None  # Who the log shows served the call: a name from `VENDORS`, never its own text.
    place: str | None = None  # The address, region or project that the log gives. Only `init` reads it.
    time: datetime | None = None
    route: str | None = None  # The log's own label.
    end_user: str | None = None  # Where the format or the mapping has a field for it. ids.py finds the rest.
    streamed: bool = False
    format: str = "native"
    record: JsonObject = field(default_factory=dict)  # As logged, for filters on any field.
    is_whole: bool = True  # The log held the request as it was sent, and not only its parts.
    lacks: str | None = None  # What the log left out, and a replay cannot do without.
    gaps: tuple[str, ...] = ()  # What else it may have left out.
    span: Span | None = None
    twins: tuple["Exchange", ...] = ()  # Other records of the same call, whose ids count too.


@dataclass(frozen=True, slots=True)
class Skip:
    reason: str  # A fixed word such as `truncated`; never the record's text.
    format: str | None = field(default=None, compare=False)
    span: Span | None = field(default=None, compare=False)

    def __str__(self) -> str:
        """The name under which it is counted."""
        return counted_as(self.reason, self.format)
