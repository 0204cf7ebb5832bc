"""Runs a job under its lease."""

import logging
import threading
from collections.abc import Callable
from functools import partial

from monitor.daemon.liveness import Pulse
from monitor.errors import UserError
from monitor.store.database import Store
from monitor.store.leases import Lease, LeaseLost, Leases

log = logging.getLogger(__name__)

Job = Callable[[Lease], None]


class Worker:
    def __init__(self, store: Store, pulse: Pulse, stopping: threading.Event) -> None:
        self.store = store
        self.pulse = pulse
        self.stopping = stopping
        self.leases = Leases(store)

    def run(self, name: str, job: Job) -> bool:
        """False if another replica is running it."""
        with self.leases.take(name, partial(self.pulse.beat, name)) as lease:
            if lease:
                with self.pulse.during(name):
                    job(lease)
            return lease is not None

    def run_in_turn(self, name: str, job: Job) -> None:
        while not self.run(name, job) and not self.stopping.wait(0.2):
            pass


def guarded(work: Callable[..., object], *args: object) -> bool:
    """Whether the work finished. A failure is logged, and the work is tried again at its next turn."""
    try:
        work(*args)
    except LeaseLost as lost:
        log.warning("another replica took the job over", extra={"job": str(lost)})
    except UserError as error:
        log.error(str(error))
    except Exception:
        log.exception("job failed")
    else:
        return True
    return False
