"""Where one model name is served by several hosts, finds the one that is to blame."""

import math
from collections.abc import Mapping

from detectors.change.intervals import Difference
from detectors.findings import Change
from detectors.observation import Metric
from detectors.policy.measure import Effects, effects
from detectors.policy.member import Member
from detectors.policy.memory import merged


def host_to_blame(member: Member, changes: Mapping[Metric, Change]) -> str | None:
    """A host whose replies moved clearly further than the others', which themselves have hardly moved."""
    for host in sorted({host for memory in member.memories for host in memory.fresh if host}):
        its, others = _effects(member, host, served=True), _effects(member, host, served=False)
        for metric in changes.keys() & its.keys() & others.keys():
            stated = Difference.of(changes[metric])
            moved, rest = its[metric].along(stated), others[metric].along(stated)
            if moved - rest > 2.5 * math.hypot(its[metric].error, others[metric].error) and rest < moved / 3:
                return host
    return None


def _effects(member: Member, host: str, served: bool) -> Effects:
    return effects(
        [
            (memory.baseline, merged(t for name, t in memory.fresh.items() if (name == host) == served))
            for memory in member.memories
        ]
    )
