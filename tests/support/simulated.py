"""Short ways to run the paging policy against the simulator."""

from dataclasses import replace

from detectors.policy.settings import HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon

CYCLES = Settings(panel_size=20, per_cycle=20, paced=False)


def steady(*routes, seed=0, cycles=12, **settings):
    """A daemon that has run back-to-back cycles with nothing to say."""
    daemon = SimulatedDaemon(routes, replace(CYCLES, **settings), seed)
    assert run(daemon, cycles) == []
    return daemon


def run(daemon, cycles):
    """The findings of the next cycles."""
    earlier = len(daemon.findings)
    daemon.run(cycles * HOUR)
    return [finding for _, finding in daemon.findings[earlier:]]


def gist(findings):
    return [(finding.watch, finding.event, finding.cause) for finding in findings]


def metrics(finding):
    return {change.metric for change in finding.changes}
