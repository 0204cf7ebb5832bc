"""Runs a job under its lease."""

import logging
from collections.abc import Callable

from monitor.daemon.runtime import Runtime
from monitor.errors import UserError
from monitor.store.leases import Lease, LeaseLost, Leases

log = logging.getLogger(__name__)

Job = Callable[[Lease], None]


class Worker:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.leases = Leases(runtime.store)

    def run(self, name: str, job: Job) -> bool:
        """False if another replica is running it."""
        with self.leases.take(name) as lease:
            if lease:
                with self._runtime.pulse.during(name):
                    job(lease)
            return lease is not None

    def run_in_turn(self, name: str, job: Job) -> None:
        while not self.run(name, job) and not self._runtime.stopping.wait(0.2):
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
