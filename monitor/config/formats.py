"""How log records are read. These keys sit under `source`."""

from typing import Annotated, Literal, Self

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, PositiveInt, model_validator

from monitor.config.base import Section

DateOrder = Literal["day-first", "month-first"]


def _valid_expression(text: str) -> str:
    try:
        jmespath.compile(text)
    except JMESPathError:
        raise ValueError(
            f"`{text}` is not JMESPath; write a path such as `call.messages`, "
            'with "double quotes" around a name that holds a space, dot or dash'
        ) from None
    return text


Expression = Annotated[str, AfterValidator(_valid_expression)]


class MappingConfig(Section):
    """Where each field is in a record. One that is given wins over a known format's."""

    records: Expression | None = None
    """The list, if a line holds several records."""
    request: Expression | None = None
    """A provider's request body."""
    messages: Expression | None = None
    """Or a list of messages."""
    prompt: Expression | None = None
    """Or the user's text."""
    system: Expression | None = None
    """The system prompt."""
    parameters: Expression | None = None
    """Temperature and the like."""
    tools: Expression | None = None
    """Tool definitions."""
    response: Expression | None = None
    """A response body, stream or message."""
    reply: Expression | None = None
    """Or the reply's text."""
    finish: Expression | None = None
    """The stop reason."""
    id: Expression | None = None
    """The record's id."""
    time: Expression | None = None
    """When it was sent."""
    route: Expression | None = None
    """The route's label."""
    model: Expression | None = None
    """The model requested."""
    alias: Expression | None = None
    """A gateway's name for it."""
    served_model: Expression | None = None
    """The model that answered."""
    end_user: Expression | None = None
    """The user's id, for `erase`."""
    streamed: Expression | None = None
    """Whether it was streamed."""
    error: Expression | None = None
    """If set, skip the record."""
    cache_hit: Expression | None = None
    """If set, skip the record."""

    @model_validator(mode="after")
    def _one_reply(self) -> Self:
        if self.response and self.reply:
            raise ValueError("give either `response` (a body or a message) or `reply` (its text), not both")
        return self


class FormatConfig(Section):
    max_record_bytes: PositiveInt = 1_000_000
    """Larger calls are skipped."""
    max_batch_bytes: PositiveInt = 20_000_000
    """The same for a message with several calls."""
    mapping: MappingConfig | None = None
    """Where the fields are in your own log format. Each value is a JMESPath."""
    date_order: DateOrder | None = None
    """How to read 02/03/2026."""

    @property
    def longest_record(self) -> int:
        """Anything longer is refused unparsed, so a reader need keep only one byte more."""
        return max(self.max_record_bytes, self.max_batch_bytes)
