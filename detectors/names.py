"""How a user picks out routes, models, checks and fields: by name, or by a shell-style pattern."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def is_named(name: str, patterns: Iterable[str]) -> bool:
    """A name with square brackets, such as `items[0]`, does not match itself as a pattern."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)
