"""The live lane's half of an intake: score the logged replies, and keep only numbers and hashes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from detectors.checks import Scorecard, score
from detectors.policy.live import LiveLane, Logged
from monitor.daemon.runtime import Runtime
from monitor.logs.exchange import Exchange
from monitor.privacy.key import keyed_hash
from monitor.routes.destination import deciding_alias
from monitor.routes.isolation import isolated
from monitor.routes.permissions import Served, is_unconfirmed, restrictions
from monitor.routes.streams import Entry, Stream
from monitor.store.tables import Event, Watch


@dataclass(frozen=True)
class LiveResult:
    watch: Watch
    scorecards: list[Scorecard]
    events: list[Event]
    urgent: bool  # The watch's pool should look now.


def follow_stream(
    runtime: Runtime, watch: Watch, stream: Stream, now: datetime, skipped: Counter[str]
) -> LiveResult:
    """Updates `watch` in memory; the caller saves it."""
    cards = [_scored(entry, skipped) for entry in stream.entries]
    logged = [_logged(runtime, entry, card) for entry, card in zip(stream.entries, cards, strict=True)]
    lane = LiveLane.from_json(watch.live)
    revisions, is_first = lane.signal.revisions, not watch.live
    applied = runtime.scorer.signatures(watch.route, (entry.checklist for entry in stream.entries))
    lane.follow_checks(runtime.scorer.version(watch.route), applied, in_incident=watch.state == "incident")
    alarmed = lane.update(logged, now.timestamp(), runtime.settings)
    watch.live, watch.signal = lane.to_json(), lane.signal.to_json()

    urgent = alarmed or is_first or is_unconfirmed(runtime.config, watch.redacted_under)
    _note_origin(runtime, watch, stream.entries[-1].exchange)
    watch.last_seen_at = now
    watch.replayable_share, watch.unreplayable = stream.replayable_share, stream.unreplayable
    watch.weakly_covered = stream.weakly_covered
    news = {
        "prompt": _note_revision(watch, revisions, lane.signal.revisions),
        "model": _note_served_model(watch, logged),
    }
    events = [Event(watch_id=watch.id, at=now, kind=kind, text=text) for kind, text in news.items() if text]
    return LiveResult(watch, [card for card in cards if card], events, urgent)


def _scored(entry: Entry, skipped: Counter[str]) -> Scorecard | None:
    if answer := entry.exchange.answer:
        with isolated(skipped):
            return score(entry.checklist, answer.reply)
    return None


def _note_origin(runtime: Runtime, watch: Watch, exchange: Exchange) -> None:
    # A gateway's client may write anything as the alias, so it is kept as it is only where that is needed.
    watch.alias = deciding_alias(runtime.config, Served.of(exchange)) or runtime.safe_name(exchange.alias)
    watch.vendor = exchange.vendor
    watch.label_hash = runtime.labels.digest(exchange.route) if exchange.route else ""
    watch.redacted_under = (
        restrictions(runtime.config) if exchange.route not in (None, "", watch.route) else None
    )


def _logged(runtime: Runtime, entry: Entry, card: Scorecard | None) -> Logged:
    answer, safe = entry.exchange.answer, runtime.safe_name
    if answer is None or card is None:
        return Logged(None, entry.revision)
    observation = card.observation
    if observation.choice:  # A label from a prompt that has not been redacted.
        observation = replace(observation, choice=keyed_hash(runtime.key, observation.choice)[:8])
    return Logged(
        observation, entry.revision, safe(answer.served_model), safe(answer.fingerprint), safe(answer.host)
    )


def _note_revision(watch: Watch, before: Sequence[str], after: Sequence[str]) -> str | None:
    new = [revision for revision in after if revision not in before]
    watch.revision = new[0] if new else watch.revision
    return f"revision {watch.revision}" if before and new else None


def _note_served_model(watch: Watch, logged: Sequence[Logged]) -> str | None:
    served, before = Counter(item.model for item in logged if item.model), watch.served_model
    if not served or before in served:
        return None
    watch.served_model = max(served, key=served.__getitem__)
    return f"{before} → {watch.served_model}" if before else None
