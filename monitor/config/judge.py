"""The model that answers what rules cannot decide."""

from datetime import timedelta
from typing import Literal

from pydantic import Field, field_validator

from monitor.config.base import Duration, Names, Section


class JudgeConfig(Section):
    endpoint: str
    """A name under `endpoints`."""
    model: str
    """Best from another maker than the watched models."""
    routes: Names = Field((), validate_default=True)
    """Routes whose redacted text the judge may see."""
    votes: Literal[1, 3, 5] = 3
    """Calls per reply, at most."""
    audit_every: Duration = timedelta(days=1)
    """How often the judge is checked for drift."""
    revision: str = ""
    """Change it to accept a judge that has drifted."""

    @field_validator("routes")
    @classmethod
    def _named(cls, routes: Names) -> Names:
        if not routes:
            raise ValueError(
                "name the routes whose redacted prompts and replies the judge may see, "
                'as in `routes: [support]`, or `routes: ["*"]` for all'
            )
        return routes
