"""What is read, redacted, kept and shown."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from monitor.config.base import Duration, LocalPath, Names, Section
from monitor.config.formats import Expression


def _valid_pattern(pattern: str) -> str:
    try:
        matches_nothing = re.fullmatch(pattern, "")
    except re.error as error:
        raise ValueError(f"`{pattern}` is not a regular expression: {error}") from None
    if matches_nothing:
        raise ValueError(f"`{pattern}` matches empty text; make it require at least one character")
    return pattern


def _as_texts(given: object) -> tuple[str, ...]:
    values = given if isinstance(given, list | tuple) else [given]
    if not values or any(value is None or isinstance(value, dict | list) for value in values):
        raise ValueError("give a value or a list of values")
    return tuple(str(value).casefold() for value in values)


Patterns = Annotated[Names, AfterValidator(lambda patterns: tuple(map(_valid_pattern, patterns)))]
FieldRules = dict[Expression, Annotated[tuple[str, ...], BeforeValidator(_as_texts)]]


class PrivacyConfig(Section):
    share_examples: Names = ()
    retention: Duration = timedelta(days=90)
    include: FieldRules = Field(default_factory=dict)  # A record must match every field.
    exclude: FieldRules = Field(default_factory=dict)  # A record must match none.
    patterns: Patterns = ()  # More to redact, such as the shape of a customer number.
    allow: Names = ()  # Values never to redact, such as a product named like a person.
    models: LocalPath | None = None
    timeout: Duration = timedelta(seconds=60)  # Processor time for one record.
