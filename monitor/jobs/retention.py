"""Housekeeping: retention, which keeps text short-lived and the database bounded."""

from monitor.daemon.runtime import Runtime
from monitor.store.leases import Lease
from monitor.store.old_incidents import forget_incidents
from monitor.store.retention import expire, scrub
from monitor.store.tallies import prune_tallies
from monitor.watches.config_edits import follow_privacy


def tidy(runtime: Runtime, lease: Lease) -> None:
    now = runtime.clock()
    before = now - runtime.config.privacy.retention
    with lease.write() as session:
        follow_privacy(session, runtime.config, now)
    more = True
    while more and not runtime.stopping.is_set():
        with lease.write() as session:
            more = expire(session, before, now)
    with lease.write() as session:
        prune_tallies(session, before)
        forget_incidents(session, before)
    if runtime.store.file:  # PostgreSQL vacuums by itself.
        scrub(runtime.store)
