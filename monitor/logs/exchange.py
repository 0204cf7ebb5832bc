"""One logged request and reply, or the reason that a record holds none."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from detectors.conversation import JsonObject, Prompt
from monitor.config.endpoints import ApiName
from monitor.providers.answer import Answer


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
    time: datetime | None = None
    route: str | None = None  # The log's own label.
    end_user: str | None = None
    streamed: bool = False
    format: str = "native"
    record: JsonObject = field(default_factory=dict)  # As logged, for filters on any field.


@dataclass(frozen=True, slots=True)
class Skip:
    reason: str  # A fixed word such as `truncated`; never the record's text.


# Reasons that point to a log format that has changed, rather than to the traffic in it.
UNREADABLE = frozenset({"malformed", "not_utf8", "not_llm", "no_content", "truncated", "ambiguous_date"})


def by_reason(skipped: Counter[str]) -> str:
    return ", ".join(f"{reason} {number:,}" for reason, number in skipped.most_common())
