"""What could not be watched, and why."""

from collections.abc import Iterator, Sequence

from sqlmodel import Session

from alerts.phrases import count, listing, moment, percent
from alerts.report.values import Spend
from monitor.config import Config
from monitor.store.checkpoints import recall
from monitor.store.tables import Pool, Watch

_WORTH_A_MENTION = 0.05  # Of a watch's requests or replays.
_STAGES = {
    "thin": "Too few replays to find a drop; raise the budget or the route's priority.",
    "warming up": "Still warming up: each probe needs ten replies before a change can be found.",
}


def stage(config: Config, watch: Watch, pool: Pool, spend: Spend) -> str:
    """The policy's stage, unless the watch could not see: then it is never shown as steady."""
    if watch.retired_at:
        return "retired"
    if not watch.endpoint or config.route(watch.route).numbers_only:
        return "logs only"
    if pool.trouble or (spend.replays == spend.errors and watch.stage != "warming up"):
        return "unwatched"
    return watch.stage


def of_watch(config: Config, watch: Watch, pool: Pool, spend: Spend, errors: Sequence[str]) -> Iterator[str]:
    if watch.retired_at:
        yield f"Retired; its last request was seen {moment(watch.last_seen_at)}."
        return
    if not watch.endpoint:
        yield "No endpoint serves this model, so only its logs are scored."
    elif config.route(watch.route).numbers_only:
        yield "The route is set to numbers only, so only its logs are scored."
    else:
        yield from _of_replays(watch, pool, spend, errors)
    if watch.weakly_covered:
        yield "Its prompts ask for little that can be checked; add checks under `routes`."


def of_intake(session: Session) -> Iterator[str]:
    intake = recall(session, "intake")
    if routes := intake.get("unwatched"):
        yield f"Past `replay.max_watches`, and so not watched: {listing(routes, 20)}."
    if skipped := {reason: n for reason, n in intake.get("skipped", {}).items() if reason != "own_replay"}:
        reasons = [f"{number:,} {_words(reason)}" for reason, number in sorted(skipped.items())]
        yield f"Log records skipped since the first run: {', '.join(reasons)}."


def _of_replays(watch: Watch, pool: Pool, spend: Spend, errors: Sequence[str]) -> Iterator[str]:
    if pool.trouble:
        since = f" since {moment(pool.trouble_since)}" if pool.trouble_since else ""
        yield f"Most replays have been failing{since} ({_words(pool.trouble)})."
    elif spend.errors > _WORTH_A_MENTION * spend.replays:
        reasons = _words(listing(errors))
        yield f"{spend.errors:,} of {count(spend.replays, 'replay')} got no reply ({reasons})."
    elif watch.stage in _STAGES:
        yield _STAGES[watch.stage]
    elif not spend.replays:
        yield "Nothing was replayed in these seven days."
    if (lost := 1 - watch.replayable_share) >= _WORTH_A_MENTION:
        reason = f" ({_words(watch.unreplayable)})" if watch.unreplayable else ""
        yield f"{percent(lost)} of its requests cannot be replayed{reason}."


def _words(reason: str) -> str:
    return reason.replace("_", " ")
