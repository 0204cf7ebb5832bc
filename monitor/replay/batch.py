"""What the requests of one `send_all` call know of each other."""

import threading
from collections import Counter

import orjson

from detectors.conversation import Reply
from monitor.replay.line import Line
from monitor.replay.losses import Losses
from monitor.replay.outcome import Failure, FailureKind
from monitor.replay.request import ReplayRequest
from monitor.replay.size import MOST_BATCH_MB, MOST_REPLY_MB

_FAILURES_IN_A_ROW = 5
_NO_OUTAGE = (FailureKind.REJECTED, FailureKind.CACHED, FailureKind.OVER_BUDGET, FailureKind.STOPPED)


class Batch:
    """Gives up on a deployment that is plainly down, so that a cycle does not wait out every probe."""

    def __init__(self, loss_limit: float, retry: bool) -> None:
        self.losses = Losses(loss_limit)
        self.retry = retry
        self.stopped = threading.Event()
        self.lines: set[Line] = set()  # Those now carrying one of its requests.
        self._answers: Counter[tuple[str, str]] = Counter()
        self._streaks: Counter[tuple[str, str]] = Counter()
        self._given_up: dict[tuple[str, str] | str, Failure] = {}
        self._kept_mb = 0.0
        self._lock = threading.Lock()

    def verdict(self, request: ReplayRequest) -> Failure | None:
        """The failure that the request would meet, where that is known without sending it."""
        if self.stopped.is_set():
            return Failure(FailureKind.STOPPED)
        given_up = self._given_up.get(request.endpoint) or self._given_up.get(_deployment(request))
        return given_up or self.losses.used_up_by

    def answers(self, request: ReplayRequest) -> int:
        return self._answers[_deployment(request)]

    def note(self, request: ReplayRequest, failure: Failure | None, answers_before: int) -> None:
        """A failure says nothing of the deployment if others were answered while it was tried."""
        deployment = _deployment(request)
        with self._lock:
            if failure is None:
                self._answers[deployment] += 1
                self._streaks[deployment] = 0
            elif self._answers[deployment] > answers_before:
                return
            elif failure.status == 401 or failure == Failure(FailureKind.UNREACHABLE):
                self._given_up[request.endpoint] = failure
            elif failure.kind not in _NO_OUTAGE:
                self._streaks[deployment] += 1
                if self._streaks[deployment] >= _FAILURES_IN_A_ROW:
                    self.give_up(request, failure)

    def make_room(self, reply: Reply) -> bool:
        """Whether the reply may be kept until the batch ends."""
        megabytes = len(orjson.dumps(reply)) / 1e6
        with self._lock:
            fits = megabytes <= min(MOST_REPLY_MB, MOST_BATCH_MB - self._kept_mb)
            self._kept_mb += megabytes if fits else 0
            return fits

    def give_up(self, request: ReplayRequest, failure: Failure) -> None:
        self._given_up[_deployment(request)] = failure


def _deployment(request: ReplayRequest) -> tuple[str, str]:
    return request.endpoint, request.model
