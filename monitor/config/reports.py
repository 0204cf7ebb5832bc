"""The weekly report and Grafana."""

import re
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, field_validator

from monitor.config.base import EnvName, LocalPath, Section

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[str, ...] = get_args(Weekday)


def _full_name(given: object) -> str:
    typed = str(given).strip().lower()
    return next((day for day in WEEKDAYS if len(typed) >= 3 and day.startswith(typed)), typed)


class GrafanaConfig(Section):
    url: str
    """Grafana's address."""
    public_url: str | None = None
    """For links, if different."""
    token_env: EnvName | None = None
    """An Editor token. Without it, nothing is published."""
    datasource: str = "driftpanel"
    """The data source's uid."""
    name: str | None = None
    """This installation's folder. Default: generated."""

    @field_validator("name")
    @classmethod
    def _fits_in_a_uid(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,24}", name):  # A week's uid adds 16, and Grafana allows 40.
            raise ValueError("use at most 24 letters, digits, `-` and `_`, as in driftpanel-eu")
        return name

    @field_validator("url", "public_url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
            raise ValueError("write Grafana's home address, such as https://grafana.example.com")
        if "@" in parts.netloc:
            raise ValueError("leave the login out of the address, and name a token with `token_env`")
        return parts.geturl().rstrip("/") + "/"  # grafana-client needs the slash after a sub-path.

    @property
    def home(self) -> str:
        return self.public_url or self.url


class WeeklyConfig(Section):
    enabled: bool = True
    """Whether it is made."""
    day: Annotated[Weekday, BeforeValidator(_full_name)] = "monday"
    """A week ends as this UTC day begins."""
    hour: int = Field(8, ge=0, le=23)
    """UTC hour to send it."""
    folder: LocalPath | None = None
    """Save the HTML here."""
