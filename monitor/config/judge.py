"""The model that answers what rules cannot decide."""

from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Literal

from monitor.config.base import Duration, Names, Section


class Judge(Section):
    endpoint: str
    model: str
    routes: Names = ("*",)
    votes: Literal[1, 3, 5] = 3
    audit_every: Duration = timedelta(days=1)
    revision: str = ""  # Change it to take a judge that has drifted as the new normal.

    def covers(self, route: str) -> bool:
        return any(route == pattern or fnmatchcase(route, pattern) for pattern in self.routes)
