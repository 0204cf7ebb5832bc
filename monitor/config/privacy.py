"""What is read, redacted, kept and shown."""

import re
from datetime import timedelta
from pathlib import Path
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


def _valid_script(name: str) -> str:
    import regex

    try:
        regex.compile(rf"\p{{Script={name}}}" if re.fullmatch(r"[A-Za-z_ ]+", name) else "(")
    except regex.error:
        raise ValueError(
            f"`{name}` is no Unicode script; give one such as Hangul, Hebrew, Greek or Thai"
        ) from None
    return name


def _existing(file: Path) -> Path:
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    return file


def _as_texts(given: object) -> tuple[str, ...]:
    values = given if isinstance(given, list | tuple) else [given]
    if not values or any(value is None or isinstance(value, dict | list) for value in values):
        raise ValueError("give a value or a list of values")
    return tuple(str(value).casefold() for value in values)


Patterns = Annotated[Names, AfterValidator(lambda patterns: tuple(map(_valid_pattern, patterns)))]
Scripts = Annotated[Names, AfterValidator(lambda names: tuple(map(_valid_script, names)))]
PresidioFile = Annotated[LocalPath, AfterValidator(_existing)]
FieldRules = dict[Expression, Annotated[tuple[str, ...], BeforeValidator(_as_texts)]]


class PrivacyConfig(Section):
    share_examples: Names = ()
    retention: Duration = timedelta(days=90)
    include: FieldRules = Field(default_factory=dict)  # A record must match every field.
    exclude: FieldRules = Field(default_factory=dict)  # A record must match none.
    patterns: Patterns = ()  # More to redact, such as the shape of a customer number.
    allow: Names = ()  # Values never to redact, such as a product named like a person.
    allow_scripts: Scripts = ()  # Scripts whose text is stored and sent although names in it are not found.
    presidio: PresidioFile | None = None  # A file of Presidio's own, with more recognizers or another model.
    models: LocalPath | None = None
    timeout: Duration = timedelta(seconds=60)  # Processor time for one record.
