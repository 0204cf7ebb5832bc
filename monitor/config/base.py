"""What every section of the config is made of."""

import os
import re
from datetime import timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from monitor.errors import UserError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SPAN = r"(\d+(?:\.\d+)?)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)\s*"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, given: Any) -> Any:
        if isinstance(given, cls):
            return given
        if not isinstance(given, dict):
            raise ValueError(f"expected keys such as `{next(iter(cls.model_fields))}: ...` here")
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in known:
                [nearest] = get_close_matches(str(key).lower(), known, n=1, cutoff=0)
                raise ValueError(f"unknown key `{key}`; did you mean `{nearest}`?")
        # A key with nothing under it, as when its lines are commented out, means the default.
        return {key: value for key, value in given.items() if value is not None}

    def _not_both(self, one: str, other: str) -> Self:
        if {one, other} <= self.model_fields_set:
            raise ValueError(f"give either `{one}` or `{other}`, not both")
        return self


def parse_duration(given: object) -> timedelta:
    if isinstance(given, timedelta):
        return given
    text = str(given).strip().lower()
    if not re.fullmatch(f"(?:{_SPAN})+", text):
        raise ValueError(f"`{given}` is not a duration; write it with a unit, as in 30s, 15m, 1h or 90d")
    spans = re.findall(rf"{_SPAN}(?![a-z])", text)
    return timedelta(seconds=sum(float(number) * _SECONDS[unit[0]] for number, unit in spans))


def is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def is_loopback(url: str) -> bool:
    return bool(re.fullmatch(r"localhost\.?|127\.[\d.]+|::1", urlsplit(url).hostname or ""))


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


def _variable_name(given: str) -> str:
    """The name is shown in messages, so a key that is pasted in its place must not pass for one."""
    looks_random = re.search(r"(?=[A-Za-z]*\d)[A-Za-z\d]{28}", given)
    if looks_random or not (given.isascii() and given.isidentifier()):
        raise ValueError("give the name of an environment variable here, and put the secret in that variable")
    return given


def as_list(given: object) -> object:
    return [given] if isinstance(given, str) else given


Duration = Annotated[timedelta, BeforeValidator(parse_duration), Field(gt=timedelta(0))]
LocalPath = Annotated[Path, AfterValidator(_beside_config)]
Names = Annotated[tuple[str, ...], BeforeValidator(as_list)]
EnvName = Annotated[str, AfterValidator(_variable_name)]


def secret(variable: str, needed_by: str) -> str:
    """The value of an environment variable, or of the file that `<variable>_FILE` names.

    Call it at each use, so that a rotated file needs no restart.
    """
    if value := os.environ.get(variable, "").strip():
        return value
    if path := os.environ.get(f"{variable}_FILE"):
        try:
            if value := Path(path).read_text().strip():
                return value
            problem = "it is empty"
        except (OSError, UnicodeError) as error:
            problem = getattr(error, "strerror", "it is not text")
        raise UserError(f"cannot read {path}, which {variable}_FILE names: {problem}")
    raise UserError(f"{needed_by} needs the environment variable {variable}; set it, or {variable}_FILE")
