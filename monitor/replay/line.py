"""One connection to an endpoint, which another thread can hang up."""

import re
import socket
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx

from monitor.config.endpoints import Endpoint
from monitor.replay.outcome import FailureKind
from monitor.replay.size import TooLarge, body_of

_CONNECT_SECONDS = 10
_LOOPBACK = re.compile(r"localhost|127\.[\d.]+|::1")
_FIRST_TOKEN = re.compile(rb'"(?:content|text|delta|refusal|arguments|partial_json)": ?"[^"]')


@dataclass(slots=True, repr=False)
class Received:
    status: int = 0
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    body: bytearray = field(default_factory=bytearray)
    latency: float = 0
    first_token: float | None = None
    fault: FailureKind | None = None  # Why the exchange broke off.
    sent: bool = True


@cache
def _trusted_authorities() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class Line:
    """Used by one worker thread. A pool of one also spares httpx its search through all connections."""

    def __init__(self, endpoint: Endpoint, headers: dict[str, str]) -> None:
        self._seconds = endpoint.timeout.total_seconds()
        self._client = httpx.Client(
            verify=_trusted_authorities(),
            trust_env=not _LOOPBACK.fullmatch(endpoint.host),  # A proxy cannot reach this machine's loopback.
        )
        self._headers = httpx.Headers(headers)
        limits = httpx.Timeout(self._seconds, connect=min(self._seconds, _CONNECT_SECONDS))
        self._extensions = {"timeout": limits.as_dict(), "trace": self._note_socket}
        self._socket: socket.socket | None = None
        self._hung_up: FailureKind | None = None
        self._started: float | None = None

    def post(self, url: httpx.URL, payload: bytes, streamed: bool) -> Received:
        received, started = Received(), time.monotonic()
        self._hung_up, self._started = None, started
        request = httpx.Request(
            "POST", url, headers=self._headers, content=payload, extensions=self._extensions
        )
        try:
            self._receive(request, received, started if streamed else None)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            received.fault, received.sent = FailureKind.UNREACHABLE, False
        except httpx.TimeoutException:
            received.fault = FailureKind.TIMEOUT
        except (httpx.HTTPError, httpx.InvalidURL):
            received.fault = (
                FailureKind.CUT_STREAM if streamed and received.status == 200 else FailureKind.SERVER
            )
        self._started = None
        received.fault, received.latency = self._hung_up or received.fault, time.monotonic() - started
        return received

    def _receive(self, request: httpx.Request, received: Received, timed_from: float | None) -> None:
        response = self._client.send(request, stream=True)
        try:
            received.status, received.headers = response.status_code, response.headers
            for chunk in body_of(response):
                searched = max(0, len(received.body) - 20)
                received.body += chunk
                if timed_from and _FIRST_TOKEN.search(received.body, searched):
                    received.first_token, timed_from = time.monotonic() - timed_from, None
        except TooLarge:
            received.fault = FailureKind.TOO_LARGE
            received.body.clear()
        finally:
            response.close()

    def _note_socket(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")

    def hang_up_if_late(self) -> None:
        """httpx limits each wait for bytes, so a server that drips them would never time out."""
        if (started := self._started) and time.monotonic() - started > self._seconds:
            self.hang_up(FailureKind.TIMEOUT)

    def hang_up(self, reason: FailureKind) -> None:
        if self._started and self._socket:
            self._hung_up = reason
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # Below TLS, which is not thread-safe.

    def close(self) -> None:
        self._client.close()
