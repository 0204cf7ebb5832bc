"""/healthz, /readyz and /metrics."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest

from monitor.daemon.daemon import Daemon
from monitor.daemon.metrics import StoreCollector
from monitor.errors import UserError
from monitor.store.spending import DailyCap


@contextmanager
def serve_health(daemon: Daemon) -> Iterator[None]:
    if not (listen := daemon.config.daemon.listen):
        yield
        return
    registry = CollectorRegistry()
    cap = DailyCap(daemon.store, daemon.config.replay.budget, daemon.clock)
    registry.register(StoreCollector(daemon.store, cap, daemon.clock))
    ProcessCollector(registry=registry)

    def answer(path: str) -> tuple[HTTPStatus, str]:
        match path:
            case "/healthz" if stuck := daemon.pulse.stuck():
                return HTTPStatus.SERVICE_UNAVAILABLE, f"no progress: {', '.join(stuck)}\n"
            case "/readyz" if not daemon.ready.is_set() or daemon.stopping.is_set():
                return HTTPStatus.SERVICE_UNAVAILABLE, "starting or stopping\n"
            case "/healthz" | "/readyz":
                return HTTPStatus.OK, "ok\n"
            case "/metrics":
                return HTTPStatus.OK, generate_latest(registry).decode()
        return HTTPStatus.NOT_FOUND, "not found\n"

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, text = answer(self.path.partition("?")[0])
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: object) -> None:
            """A probe every few seconds is no news."""

    host, _, port = listen.rpartition(":")
    try:
        server = ThreadingHTTPServer((host, int(port)), Handler)
    except (OSError, OverflowError) as error:
        raise UserError(f"cannot listen on {listen}: {error}; change `daemon.listen`") from None
    with server:
        threading.Thread(target=server.serve_forever, name="health", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
