"""When an endpoint may be called next."""

import threading
import time

from monitor.config.endpoints import Endpoint
from monitor.replay.replicas import Replicas


class Pace:
    """Spaces out the requests of all replicas, and holds ours back when the endpoint asks for a pause."""

    def __init__(self, endpoint: Endpoint, replicas: Replicas) -> None:
        self._endpoint = endpoint
        self._replicas = replicas
        self._paused_until = 0.0
        self._lock = threading.Lock()

    def wait_turn(self, stopped: threading.Event) -> None:
        while not stopped.wait(self._paused_until - time.monotonic()):
            if per_minute := self._endpoint.requests_per_minute:
                stopped.wait(self._replicas.book_turn(self._endpoint.name, 60 / per_minute))
            if self._paused_until <= time.monotonic():  # Else a pause began meanwhile, and the turn is lost.
                return

    def pause(self, seconds: float) -> None:
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)
