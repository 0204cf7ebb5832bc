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

    records: Expression | None = None  # The list, where one line holds several records.
    request: Expression | None = None
    messages: Expression | None = None
    system: Expression | None = None
    prompt: Expression | None = None
    parameters: Expression | None = None
    tools: Expression | None = None
    response: Expression | None = None
    reply: Expression | None = None
    finish: Expression | None = None
    id: Expression | None = None
    time: Expression | None = None
    route: Expression | None = None
    model: Expression | None = None
    alias: Expression | None = None
    served_model: Expression | None = None
    end_user: Expression | None = None
    streamed: Expression | None = None
    error: Expression | None = None
    cache_hit: Expression | None = None

    @model_validator(mode="after")
    def _one_reply(self) -> Self:
        if self.response and self.reply:
            raise ValueError("give either `response` (a body or a message) or `reply` (its text), not both")
        return self


class FormatConfig(Section):
    max_record_bytes: PositiveInt = 1_000_000  # For one call.
    max_batch_bytes: PositiveInt = 20_000_000  # For a line or message that holds several.
    mapping: MappingConfig | None = None
    date_order: DateOrder | None = None  # For dates such as 02/03/2026.

    @property
    def longest_record(self) -> int:
        """Anything longer is refused unparsed, so a reader need keep only one byte more."""
        return max(self.max_record_bytes, self.max_batch_bytes)
