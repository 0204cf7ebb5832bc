"""Why a record is skipped, a request is not replayed, or a replay is approximate; and what to do about it."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_IN = " in "
_LOG_MORE = "trace the provider's own SDK with OpenInference or MLflow, or log with LiteLLM"
# These point to a log format that has changed, rather than to the traffic in it.
_UNREADABLE = {
    "malformed",
    "not_utf8",
    "not_llm",
    "no_content",
    "unknown_shape",
    "truncated",
    "needs_schema_registry",
    "unknown_schema",
    "unsupported_encoding",
    "ambiguous_date",
}


class Explanation(NamedTuple):
    why: str
    fix: str | None


def counted_as(reason: str, log_format: str | None) -> str:
    """The format is named where it is the logger that must change."""
    is_named = log_format not in (None, "native") and _described().get(reason, {}).get("of_the_logger")
    return f"{reason}{_IN}{log_format}" if is_named else reason


def reason_of(name: str) -> str:
    return name.partition(" ")[0]


def unreadable(skipped: Counter[str]) -> int:
    return sum(number for name, number in skipped.items() if reason_of(name) in _UNREADABLE)


def by_reason(skipped: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in Counter(skipped).most_common())


def explained(name: str) -> Explanation:
    """`name` is a reason, perhaps followed by a format or by what it concerns."""
    reason, _, detail = name.partition(" ")
    entry = _described().get(reason, {})
    fix = entry.get(name.partition(_IN)[2]) or entry.get(
        "fix", _LOG_MORE if entry.get("of_the_logger") else None
    )
    why = entry.get("why", reason.replace("_", " "))
    return Explanation(why.format(detail or "?"), fix and fix.format(detail or "?"))


def advice(names: Iterable[str]) -> list[str]:
    """A line for each reason that the user can do something about."""
    found = ((name, explained(name)) for name in names)
    return [f"{name}: {why}; {fix}" for name, (why, fix) in found if fix]


@cache
def _described() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("reasons.toml").read_text())
