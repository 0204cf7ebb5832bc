"""The live lane's half of an intake: score the logged replies, and keep only numbers and hashes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import cache

from detectors.checks import Scorecard, score
from detectors.checks.habits import rates_of
from detectors.checks.learning import example_of
from detectors.checks.traits import TraitMaker, choices_of
from detectors.policy.live import LiveLane, Logged
from detectors.policy.settings import Settings
from monitor.config import Config
from monitor.logs.exchange import Exchange, Skip
from monitor.routes.checks import Scorer
from monitor.routes.destination import deciding_alias
from monitor.routes.fidelity import Fidelity
from monitor.routes.permissions import Served, is_unconfirmed, restrictions
from monitor.routes.safe_names import SafeNames
from monitor.routes.skipping import attempt, count_skips
from monitor.routes.streams import Entry, Stream
from monitor.store.tables import Event, Watch

Scored = Scorecard | Skip | None  # None where no reply was logged.


@dataclass(frozen=True)
class LiveResult:
    watch: Watch
    scorecards: list[Scorecard]
    events: list[Event]
    skipped: Counter[str]
    urgent: bool  # The watch's pool should look now.


@dataclass(frozen=True)
class LiveScorer:
    config: Config
    settings: Settings
    scorer: Scorer
    labels: SafeNames

    def follow(self, watch: Watch, stream: Stream, now: datetime) -> LiveResult:
        """Updates `watch` in memory; the caller saves it."""
        entries = stream.entries
        scored = [attempt(score, e.checklist, a.reply) if (a := e.exchange.answer) else None for e in entries]
        lane, in_incident = LiveLane.from_json(watch.live), watch.state == "incident"
        revisions, is_first = lane.signal.revisions, not watch.live
        applied = self.scorer.signatures(watch.route, (entry.checklist for entry in entries))
        lane.follow_checks(self.scorer.version(watch.route), applied, in_incident=in_incident)
        scored = self._with_habits(watch, lane, entries, scored)
        logged = [self._logged(entry, card) for entry, card in zip(entries, scored, strict=True)]
        alarmed = lane.update(logged, now.timestamp(), self.settings)
        watch.live, watch.signal = lane.to_json(), lane.signal.to_json()

        urgent = alarmed or is_first or is_unconfirmed(self.config, watch.redacted_under)
        self._note_origin(watch, entries[-1].exchange)
        watch.last_seen_at = now
        watch.replayable_share = stream.replayable_share
        watch.fidelity = asdict(Fidelity.of(stream, self.config))
        watch.weakly_covered = stream.weakly_covered
        news = {
            "prompt": _note_revision(watch, revisions, lane.signal.revisions),
            "model": _note_served_model(watch, logged),
        }
        events = [Event(watch_id=watch.id, at=now, kind=kind, text=new) for kind, new in news.items() if new]
        cards, skipped = count_skips(filter(None, scored))
        return LiveResult(watch, cards, events, skipped, urgent)

    def _with_habits(
        self, watch: Watch, lane: LiveLane, entries: Sequence[Entry], cards: Sequence[Scored]
    ) -> list[Scored]:
        """With their shape scored, and without the checks that their revision never meets."""
        conceal = cache(self.labels.conceal)
        maker = TraitMaker(conceal, tuple(self.config.route(watch.route).muted))
        examples = {}
        for place, (entry, card) in enumerate(zip(entries, cards, strict=True)):
            if isinstance(card, Scorecard):
                example = example_of(
                    card, maker, None, int(conceal(entry.exchange.prompt.last_user_text), 16)
                )
                if not lane.habits.learn(entry.revision, example):
                    examples[place] = example
        judged = list(cards)
        for place, (entry, card) in enumerate(zip(entries, cards, strict=True)):
            own = lane.habits.of(entry.revision)
            if isinstance(card, Scorecard) and own.habits:
                departures = (
                    own.habits.departures(examples[place].without(own.never_met)) if place in examples else {}
                )
                judged[place] = replace(card.setting_aside(own.never_met), learnt=rates_of(departures))
        return judged

    def _logged(self, entry: Entry, card: Scored) -> Logged:
        if not (entry.exchange.answer and isinstance(card, Scorecard)):
            return Logged(None, entry.revision)
        conceal, choices = self.labels.conceal, choices_of(card, entry.exchange.prompt)
        model, fingerprint, _ = self.labels.served_as(entry.exchange.answer)
        hashed = {conceal(name): conceal(label) for name, label in choices.items()}
        return Logged(card.observation, entry.revision, model, fingerprint, hashed)

    def _note_origin(self, watch: Watch, exchange: Exchange) -> None:
        # A gateway's client may write anything as the alias, so it is kept as it is only where needed.
        watch.alias = deciding_alias(self.config, Served.of(exchange)) or self.labels.safe(exchange.alias)
        watch.vendor = exchange.vendor
        watch.label_hash = self.labels.digest(exchange.route) if exchange.route else ""
        renamed = exchange.route not in (None, "", watch.route)
        watch.redacted_under = restrictions(self.config) if renamed else None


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
