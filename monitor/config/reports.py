"""The weekly report and Grafana."""

from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, field_validator

from monitor.config.base import EnvName, LocalPath, Section

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[str, ...] = get_args(Weekday)


def _full_name(given: object) -> str:
    typed = str(given).strip().lower()
    return next((day for day in WEEKDAYS if len(typed) >= 3 and day.startswith(typed)), typed)


class Grafana(Section):
    url: str
    public_url: str | None = None  # For links, where people reach Grafana by another address.
    token_env: EnvName | None = None  # Without a token nothing is published, and pages still link.
    datasource: str | None = None  # The uid of the PostgreSQL data source; Grafana picks one by default.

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


class Weekly(Section):
    enabled: bool = True
    day: Annotated[Weekday, BeforeValidator(_full_name)] = "monday"  # A week ends as this UTC day begins.
    hour: int = Field(8, ge=0, le=23)  # When the digest goes out on that day, in UTC.
    folder: LocalPath | None = None  # Where each week's HTML is saved.
