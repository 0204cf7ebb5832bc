"""How the daemon shows that it is alive."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from monitor.config.base import EnvName, Section

LogLevel = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(lambda v: str(v).lower())]


class DaemonConfig(Section):
    listen: str | None = Field(None, pattern=r"^[\w.-]+:\d{1,5}$")
    """`HOST:PORT` for `/healthz`, `/readyz` and `/metrics`."""
    heartbeat_url_env: EnvName | None = None
    """A URL to fetch every minute while healthy."""
    log_level: LogLevel = "info"
    """How much is logged."""
