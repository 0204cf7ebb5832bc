"""What could not be watched, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session

from alerts.phrases import count, listing, moment, percent
from alerts.report.values import Spend
from monitor.config import Config
from monitor.store.checkpoints import recall
from monitor.store.tables import Pool, Watch

_WORTH_A_MENTION = 0.05  # Of a watch's requests or replays.
_OVERDUE = timedelta(hours=6)
_STAGES = {
    "thin": "Too few replays to find a drop; raise the budget or the route's priority.",
    "warming up": "Still warming up: each probe needs ten replies before a change can be found.",
}


@dataclass(frozen=True)
class Sight:
    """How well one watch could see."""

    config: Config
    watch: Watch
    pool: Pool
    spend: Spend
    errors: Sequence[str]  # Why replays failed, commonest first.
    now: datetime

    @property
    def stage(self) -> str:
        """The policy's stage, unless the watch could not see: then it is never shown as steady."""
        if self.watch.retired_at:
            return "retired"
        if self._why_logs_only():
            return "logs only"
        return "unwatched" if self._why_unwatched() else self.watch.stage

    def blind_spots(self) -> Iterator[str]:
        watch = self.watch
        if watch.retired_at:
            yield f"Retired; its last request was seen {moment(watch.last_seen_at)}."
            return
        if reason := self._why_logs_only():
            yield f"{reason}, so only its logs are scored."
        else:
            yield from self._of_replays()
        if watch.weakly_covered:
            yield "Its prompts ask for little that can be checked; add checks for this route in the config."

    def _of_replays(self) -> Iterator[str]:
        watch, spend = self.watch, self.spend
        if reason := self._why_unwatched() or _STAGES.get(watch.stage):
            yield reason
        if spend.errors > _WORTH_A_MENTION * spend.replays:
            reasons = _words(listing(self.errors))
            yield f"{spend.errors:,} of {count(spend.replays, 'replay')} got no reply ({reasons})."
        if (lost := 1 - watch.replayable_share) >= _WORTH_A_MENTION:
            reasons = f" ({_words(watch.unreplayable)})" if watch.unreplayable else ""
            yield f"{percent(lost)} of its requests cannot be replayed{reasons}."

    def _why_logs_only(self) -> str | None:
        if not self.watch.endpoint:
            return "No endpoint serves this model"
        return (
            "The route is set to numbers only" if self.config.route(self.watch.route).numbers_only else None
        )

    def _why_unwatched(self) -> str | None:
        if self.pool.trouble:
            return f"Most replays are failing ({_words(self.pool.trouble)})."
        if self.pool.due_at < self.now - _OVERDUE:
            return f"Its replays have been overdue since {moment(self.pool.due_at)}; is the daemon running?"
        if self.spend.replays == self.spend.errors and self.watch.stage != "warming up":
            return "No replay was answered in these seven days."
        return None


def of_intake(session: Session) -> Iterator[str]:
    intake = recall(session, "intake")
    if routes := intake.get("unwatched"):
        yield f"Past replay.max_watches, and so not watched: {listing(routes, 20)}."
    if skipped := {reason: n for reason, n in intake.get("skipped", {}).items() if reason != "own_replay"}:
        reasons = [f"{number:,} {_words(reason)}" for reason, number in sorted(skipped.items())]
        yield f"Log records skipped since the first run: {', '.join(reasons)}."


def _words(reason: str) -> str:
    return reason.replace("_", " ")
