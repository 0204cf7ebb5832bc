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
    """Routes whose redacted text may appear in Slack and reports."""
    retention: Duration = timedelta(days=90)
    """How long stored text is kept."""
    include: FieldRules = Field(default_factory=dict)
    """Read only records that match every field. A field is `route` or a JMESPath. Values may use `*`."""
    exclude: FieldRules = Field(default_factory=dict)
    """Skip records that match any field."""
    patterns: Patterns = ()
    """Regular expressions to redact too: the group `value`, or the whole match."""
    allow: Names = ()
    """Values never to redact."""
    allow_scripts: Scripts = ()
    """Scripts, such as `Hangul`, to store and send although names in them are not found."""
    presidio: PresidioFile | None = None
    """A Presidio file with your own recognizers."""
    models: LocalPath | None = None
    """The folder of name models, for offline use."""
    timeout: Duration = timedelta(seconds=60)
    """CPU time to redact one record. Then it is dropped."""
