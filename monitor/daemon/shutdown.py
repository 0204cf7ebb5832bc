"""Stopping on a signal, whatever the jobs are waiting for."""

import logging
import os
import signal
import threading

log = logging.getLogger(__name__)

_GRACE_SECONDS = 10


def stop_on_signals(stopping: threading.Event) -> None:
    """The jobs get a moment to save. Ending them after that is safe, as every crash is."""

    def give_up() -> None:
        log.warning("stopping without waiting any longer for the source or the database")
        os._exit(0)

    def stop(*_: object) -> None:
        stopping.set()
        timer = threading.Timer(_GRACE_SECONDS, give_up)
        timer.daemon = True
        timer.start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
