"""A frozen PostgreSQL server still answers at the TCP level, so only the client can time it out."""

import logging
import time
from typing import Any

import psycopg

log = logging.getLogger(__name__)

_SLOW_SECONDS = 10
LONGEST_SECONDS = 40  # More than the 30 for which a frozen replica can hold the writers' lock.


class ImpatientConnection(psycopg.Connection[Any]):
    def wait(self, gen: Any, *args: Any, **options: Any) -> Any:
        return super().wait(self._timed(gen), *args, **options)

    def _timed(self, gen: Any) -> Any:
        """psycopg resumes this ten times a second while it waits."""
        started, warned, ready = time.monotonic(), False, None
        while (waited := time.monotonic() - started) < LONGEST_SECONDS:
            if waited > _SLOW_SECONDS and not warned:
                log.warning("the database is not answering", extra={"seconds": _SLOW_SECONDS})
                warned = True
            try:
                ready = yield gen.send(ready)
            except StopIteration as done:
                return done.value
        self.pgconn.finish()
        raise psycopg.OperationalError(f"no answer within {LONGEST_SECONDS} seconds")
