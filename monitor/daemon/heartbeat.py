"""Pings a dead man's switch, so that someone notices when the monitor itself has died."""

import logging

import httpx

from monitor.clock import Clock
from monitor.config.base import secret
from monitor.config.daemon import DaemonConfig
from monitor.daemon.liveness import Pulse
from monitor.store.checkpoints import save_checkpoint
from monitor.store.database import Store

log = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self, config: DaemonConfig, store: Store, pulse: Pulse, clock: Clock) -> None:
        self._store = store
        self._pulse = pulse
        self._clock = clock
        self._variable = config.heartbeat_url_env
        self._url()  # A missing one is told at the start.

    def _url(self) -> str | None:
        return self._variable and secret(self._variable, "the heartbeat")

    def send(self) -> None:
        """Only while work is moving and the database takes writes: otherwise no other alert can get out."""
        if not (url := self._url()) or self._pulse.stuck():
            return
        with self._store.write() as session:
            save_checkpoint(session, "heartbeat", {"at": self._clock().isoformat()})
        try:
            httpx.get(url, timeout=10).raise_for_status()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            log.warning("heartbeat failed", extra={"error": type(error).__name__})
