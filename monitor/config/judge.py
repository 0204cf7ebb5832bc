"""The model that answers what rules cannot decide."""

from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Literal

from pydantic import Field, field_validator

from monitor.config.base import Duration, Names, Section


class JudgeConfig(Section):
    endpoint: str
    model: str
    routes: Names = Field((), validate_default=True)
    votes: Literal[1, 3, 5] = 3
    audit_every: Duration = timedelta(days=1)
    revision: str = ""  # Change it to take a judge that has drifted as the new normal.

    @field_validator("routes")
    @classmethod
    def _named(cls, routes: Names) -> Names:
        if not routes:
            raise ValueError(
                "name the routes whose redacted prompts and replies the judge may see, "
                'as in `routes: [support]`, or `routes: ["*"]` for all'
            )
        return routes

    def covers(self, route: str) -> bool:
        return any(route == pattern or fnmatchcase(route, pattern) for pattern in self.routes)
