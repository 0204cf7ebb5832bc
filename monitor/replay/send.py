"""One HTTP call, within its limits of time and size.

Calls run in threads because async httpx needs as much code here, and twice the CPU for each replay.
"""

import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any

import httpx

from monitor.config.endpoints import Endpoint
from monitor.providers.answer import Answer
from monitor.providers.replay_mark import MARK_HEADERS
from monitor.replay.outcome import MOST_RESPONSE_MB, CallOutcome, Failure, FailureKind
from monitor.replay.request import HttpCall
from monitor.replay.response import result_of

_CONNECT_SECONDS = 10
_FIRST_TOKEN = re.compile(rb'"(?:content|text|delta|refusal|arguments|partial_json|input|bytes)": ?"[^"]')
_ENCODINGS = ("gzip", "deflate", "zstd", "br")
_MOST_LAYERS = 2
_SLICE = 32  # Bytes that expand to at most 33 kB under gzip, and 1 MB under zstd.
_CACHE_BYPASS = {
    "cache-control": "no-cache, no-store",
    "helicone-cache-enabled": "false",
    "cf-aig-skip-cache": "true",
    "x-portkey-cache-force-refresh": "true",
}
_HEADERS = {"content-type": "application/json"} | _CACHE_BYPASS | MARK_HEADERS
_NO_RESPONSE = httpx.Response(0)

_trusted_authorities = cache(httpx.create_ssl_context)
_parsed_url = lru_cache(maxsize=1024)(httpx.URL)


class _TooLarge(Exception):
    pass


class EndpointConnection:
    """Used by one worker thread, and hung up by another.

    A pool of one spares httpx its search through all connections.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self._seconds = endpoint.timeout.total_seconds()
        self._client = httpx.Client(
            verify=_trusted_authorities(),
            trust_env=not endpoint.is_loopback,  # A proxy cannot reach this machine's loopback.
        )
        limits = httpx.Timeout(self._seconds, connect=min(self._seconds, _CONNECT_SECONDS))
        self._extensions = {"timeout": limits.as_dict(), "trace": self._note_socket}
        self._socket: socket.socket | None = None
        self._open_call: tuple[float, threading.Event] | None = None  # When it began, and what stops it.
        self._hung_up: FailureKind | None = None

    def send(self, call: HttpCall, credentials: dict[str, str], stopped: threading.Event) -> CallOutcome:
        request = httpx.Request(
            "POST",
            _parsed_url(call.url),
            headers=_HEADERS | call.headers | credentials,
            content=call.payload,
            extensions=self._extensions,
        )
        sent_at, started = datetime.now(UTC), time.monotonic()
        self._hung_up, self._open_call = None, (started, stopped)
        response, body, first_token, fault = _NO_RESPONSE, bytearray(), None, None
        try:
            with closing(self._client.send(request, stream=True)) as response:
                for chunk in _decompressed(response):
                    searched = max(0, len(body) - 20)
                    body += chunk
                    if call.streamed and first_token is None and _FIRST_TOKEN.search(body, searched):
                        first_token = time.monotonic() - started
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            unsent = Failure(self._hung_up or FailureKind.UNREACHABLE)
            return CallOutcome(sent_at, latency=time.monotonic() - started, failure=unsent)
        except httpx.TimeoutException:
            fault = FailureKind.TIMEOUT
        except (httpx.HTTPError, httpx.InvalidURL):
            began = call.streamed and response.status_code == 200
            fault = FailureKind.CUT_STREAM if began else FailureKind.SERVER
        except _TooLarge:
            fault = FailureKind.TOO_LARGE
        finally:
            self._open_call = None
        latency = time.monotonic() - started
        result = result_of(response, self._hung_up or fault or body, call)
        if isinstance(result, Answer):
            return CallOutcome(sent_at, latency=latency, first_token=first_token, answer=result)
        return CallOutcome(sent_at, latency=latency, first_token=first_token, failure=result)

    def _note_socket(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")

    def hang_up_if_due(self) -> None:
        """httpx limits each wait for bytes, so a server that drips them would never time out."""
        if not (call := self._open_call) or not self._socket:
            return
        started, stopped = call
        if stopped.is_set() or time.monotonic() - started > self._seconds:
            self._hung_up = FailureKind.STOPPED if stopped.is_set() else FailureKind.TIMEOUT
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # Below TLS, which is not thread-safe.

    def close(self) -> None:
        self._client.close()


def _decompressed(response: httpx.Response) -> Iterator[bytes]:
    """httpx expands all that it is handed at once, so each layer of compression gets a slice at a time."""
    named = response.headers.get_list("content-encoding", split_commas=True)
    layers = [name for name in map(str.lower, reversed(named)) if name in _ENCODINGS]
    chunks = _limited(response.iter_raw())
    for encoding in layers[:_MOST_LAYERS]:
        slices = (chunk[at : at + _SLICE] for chunk in chunks for at in range(0, len(chunk), _SLICE))
        layer = httpx.Response(200, headers={"content-encoding": encoding}, content=slices)
        chunks = _limited(layer.iter_bytes())
    return chunks


def _limited(chunks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > MOST_RESPONSE_MB * 1e6:
            raise _TooLarge
        yield chunk
