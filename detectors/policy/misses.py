"""Replays that bring no reply: when that is an outage, a failing route, or only a few bad probes."""

from collections.abc import Sequence
from dataclasses import dataclass

MOST_ERRORS = 0.3  # In a round with more, the replies that did arrive are no fair sample.
SET_ASIDE_AFTER = 3  # Failures in a row of one probe, while the deployment answered others.
_WINDOW = 20
_MENDED_AFTER = 12  # Replies in a row.


@dataclass
class Outage:
    """A pool's latest rounds, while none of them brought a reply."""

    rounds: int = 0
    replays: int = 0  # That were due in them.
    bad_key: bool = False

    @property
    def is_certain(self) -> bool:
        """One failed round is weather, and so are two failed replays."""
        return self.bad_key or (self.rounds >= 2 and self.replays >= 3)


@dataclass
class Misses:
    """Whether a watch loses too many replays to be tested. It is slow to change its mind either way."""

    latest: str = ""  # `x` for a lost replay and `.` for a reply, the newest last.
    bad_rounds: int = 0  # In a row.
    too_many: bool = False

    def add(self, lost: Sequence[bool]) -> None:
        if not lost:
            return
        self.latest = (self.latest + "".join(".x"[each] for each in lost))[-_WINDOW:]
        self.bad_rounds = self.bad_rounds + 1 if sum(lost) > MOST_ERRORS * len(lost) else 0
        if self.latest.endswith("." * _MENDED_AFTER) and not self.bad_rounds:
            self.too_many = False
        elif self.bad_rounds >= 2 and self.latest.count("x") > MOST_ERRORS * _WINDOW:
            self.too_many = True
