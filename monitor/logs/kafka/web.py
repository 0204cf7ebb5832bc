"""Requests to the HTTP services beside Kafka: the Schema Registry and the token server."""

import re
from dataclasses import dataclass
from typing import Any

import httpx

from monitor.config.base import is_loopback
from monitor.config.source import TlsConfig
from monitor.errors import UserError
from monitor.logs.kafka.tls import explain_distrust, tls_context

_PATIENCE_SECONDS = 8


@dataclass(frozen=True)
class Service:
    title: str
    url: str
    url_setting: str
    tls: TlsConfig | None
    tls_setting: str

    def __str__(self) -> str:
        return f"{self.title} at {self.url}"

    def ask(self, method: str, url: str, **request: Any) -> tuple[int, Any]:
        """The status, and the JSON if there is any. A redirect is not followed."""
        try:
            response = httpx.request(
                method,
                url,
                verify=tls_context(self.tls or TlsConfig(), self.tls_setting),
                trust_env=not is_loopback(self.url),  # A proxy cannot reach this machine's loopback.
                timeout=_PATIENCE_SECONDS,
                **request,
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UserError(
                explain_distrust(error, str(self), self.tls_setting)
                or f"cannot reach {self}; check that it is up, `{self.url_setting}` and `{self.tls_setting}`"
            ) from None
        try:
            return response.status_code, response.json()
        except ValueError:
            return response.status_code, None

    def bad_answer(self, status: int, lacking: str) -> UserError:
        """The body is left out, as it may quote the request."""
        fix = "check its health" if status == 429 or status >= 500 else f"check `{self.url_setting}`"
        return UserError(f"{self} answered {status} with no {lacking}; {fix}")


def checked_token(token: str, origin: str) -> str:
    if not re.fullmatch(r"[!-~]+", token):
        raise UserError(f"{origin} holds no token; it must hold the token alone, with no `Bearer` before it")
    return token
