"""The config picks out routes by patterns, so a label's safe form must match the same ones as the label."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from monitor.config import Config
from monitor.privacy.redactor import RedactionFailed
from monitor.routes.permissions import route_patterns


class RoutePatterns:
    def __init__(self, config: Config) -> None:
        self._patterns = route_patterns(config)
        self._named = {pattern.casefold() for pattern in self._patterns}

    def names(self, label: str) -> bool:
        return label.casefold() in self._named

    def matching(self, name: str) -> list[tuple[str, bool]]:
        """Some settings mind letter case and some do not, so each pattern comes with how it matches."""
        loose = (each for each in self._patterns if fnmatchcase(name.casefold(), each.casefold()))
        return [(pattern, fnmatchcase(name, pattern)) for pattern in loose]

    def with_same_settings(self, label: str, safe: str, conceal: Callable[[str], str]) -> str:
        """`safe`, or else what the patterns spell out with the rest concealed. It may raise RedactionFailed.

        Under `emma-*`, `emma-therapy` stays as it is, and `emma-john.smith` reads `emma-3f9a1c2e`.
        """
        matched = self.matching(label)
        if self.matching(safe) == matched:
            return safe
        spelt = {part for pattern, _ in matched for part in re.split(r"[*?]|\[.*?\]", pattern) if part}
        splitter = "|".join(map(re.escape, sorted(spelt, key=len, reverse=True))) or "(?!)"
        parts = re.split(f"({splitter})", label, flags=re.IGNORECASE)
        parts[::2] = [part if part in safe else conceal(part) for part in parts[::2]]
        if self.matching(name := "".join(parts)) != matched:
            raise RedactionFailed("error")
        return name
