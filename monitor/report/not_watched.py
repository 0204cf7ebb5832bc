"""What could not be watched, and why."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlmodel import Session

from alerts.phrases import count, listing, moment, percent, sentence
from alerts.report.values import Spend
from monitor.routes.fidelity import Fidelity
from monitor.store.checkpoints import load_checkpoint
from monitor.store.tables import Watch

_WORTH_A_MENTION = 0.05  # Of a watch's requests or replays.
_NO_LOSS = ("own_replay", "duplicate", "not_llm")  # Such as an agent's spans for its tools.
_WARMING_UP = "Still warming up: each probe needs ten replies before a change can be found."


def watch_limits(watch: Watch, spend: Spend, errors: Sequence[str], now: datetime) -> Iterator[str]:
    """`errors` says why its replays failed, commonest first."""
    state, note = watch.shown_state(now)
    if state == "retired":
        yield f"Retired; its last request was seen {moment(watch.last_seen_at)}."
        return
    if note or state == "warming up":
        yield sentence(note or _WARMING_UP)
    if state == "steady" and spend.replays == spend.errors:
        yield "No replay was answered in these seven days."
    if spend.errors > _WORTH_A_MENTION * spend.replays:
        reasons = _words(listing(errors))
        yield f"{spend.errors:,} of {count(spend.replays, 'replay')} got no reply ({reasons})."
    if state != "logs only" and (lost := 1 - watch.replayable_share) >= _WORTH_A_MENTION:
        reasons = f" ({_words(watch.unreplayable)})" if watch.unreplayable else ""
        yield f"{percent(lost)} of its requests cannot be replayed{reasons}."
    if (
        state != "logs only"
        and (fidelity := Fidelity(**watch.fidelity)).approximate_share >= _WORTH_A_MENTION
    ):
        reasons = _words(listing(list(fidelity.approximate)))
        yield f"{percent(fidelity.approximate_share)} of its replays are approximate ({reasons})."
    if watch.weakly_covered:
        yield "Its prompts ask for little that can be checked; add checks for this route in the config."


def intake_limits(session: Session) -> Iterator[str]:
    intake = load_checkpoint(session, "intake")
    if routes := intake.get("unwatched"):
        yield f"Not watched, because replay.max_watches is reached: {listing(routes, 20)}."
    if skipped := {reason: n for reason, n in intake.get("skipped", {}).items() if reason not in _NO_LOSS}:
        reasons = [f"{number:,} {_words(reason)}" for reason, number in sorted(skipped.items())]
        yield f"Log records skipped since the first run: {', '.join(reasons)}."


def _words(reason: str) -> str:
    return reason.replace("_", " ")
