"""Follows a route from one model to another, so that the new one is judged by the old one's replies."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from detectors.checks import Scorecard
from detectors.observation import Metric
from detectors.policy.live import LiveLane
from detectors.policy.live_summary import LiveSummary
from detectors.policy.memory import count
from detectors.policy.model_switch import ModelSwitch, Target
from detectors.policy.revisions import accounts_for
from detectors.policy.thresholds import REVISION_PART, SWITCH_REQUESTS
from monitor.config.vendors import maker_of, vendor_spelling
from monitor.routes.prompt_templates.clusters import GENERAL
from monitor.routes.router import Router
from monitor.routes.streams import Stream, WatchKey, key_of
from monitor.store.tables import Event, Watch

_MISSED = 5  # Requests that a model should have had by its share. With none, it has stopped.


@dataclass(frozen=True)
class Handover:
    """A panel that the new model may be sent."""

    old: Watch
    renamed: dict[str, str]  # A revision names the model. For each in use, its new name by its old one.


@dataclass
class SwitchNews:
    handovers: dict[int, Handover] = field(default_factory=dict)  # By the new model's watch.
    events: list[Event] = field(default_factory=list)
    urgent: set[int] = field(default_factory=set)


class SwitchFollower:
    """For one sample. It updates watches in memory; the caller saves them."""

    def __init__(
        self,
        watches: Mapping[WatchKey, Watch],
        streams: Sequence[Stream],
        unwatched_routes: Collection[str],
        router: Router,
        now: datetime,
    ) -> None:
        self._watches, self._router, self._now = watches, router, now
        self._unwatched_routes = unwatched_routes
        self._by_id = {watch.id: watch for watch in watches.values()}
        self._streams = {stream.key: stream for stream in streams}
        self._seen_at = {key: watch.last_seen_at for key, watch in watches.items() if watch.live}
        self._traffic: defaultdict[str, list[WatchKey]] = defaultdict(list)  # By route, in time order.
        for _, key in sorted((entry.place, stream.key) for stream in streams for entry in stream.entries):
            self._traffic[key.route].append(key)

    def in_order(self) -> list[Stream]:
        """The watched streams, each after any that it could take over from."""
        watched = (stream for key, stream in self._streams.items() if key in self._watches)
        return sorted(watched, key=lambda each: (each.key not in self._seen_at, each.first_place))

    def begin(self, stream: Stream) -> None:
        """A new model's live lane starts as a copy of the old one's, and so tests one against the other."""
        watch = self._watches[stream.key]
        # A model that waited for a watch may have been in use all along.
        if watch.live or watch.route in self._unwatched_routes or not (old := self._predecessor(stream.key)):
            return
        lane = LiveLane.from_json(old.live)
        names = [
            f"{w.endpoint}/{w.shown_model}".lstrip("/") if old.endpoint != watch.endpoint else w.shown_model
            for w in (old, watch)
        ]
        switch = ModelSwitch(old.id, names[0], names[1], first_gap=self._requests_before(old, stream.key))
        renamed = self._renamed(stream, old)
        switch.with_edit = lane.revisions.known.keys().isdisjoint(renamed)
        trial = replace(switch)
        trial.follow(self._targets(watch, switch), self._now.timestamp())
        # An edit may be meant to end a habit, but the same prompt on another model is held to it.
        for before, after in renamed.items() if trial.stands else ():
            if before in lane.habits.revisions:
                lane.habits.revisions[after] = lane.habits.revisions.pop(before)
        lane.signal, lane.revisions.recent, lane.revisions.current = LiveSummary(switch=switch), [], ()
        watch.live, watch.signal = lane.to_json(), lane.signal.to_json()

    def follow(self, scorecards: Mapping[int, Sequence[Scorecard]]) -> SwitchNews:
        """Once the live lanes have the sample. `scorecards` has each watch's part of it."""
        news = SwitchNews()
        for key, watch in self._watches.items():
            if not (watch.signal.get("switch") and key.route in self._traffic):
                continue
            lane = LiveLane.from_json(watch.live)
            if not (switch := lane.signal.switch):
                continue
            stood = switch.stands
            _claim_changes(lane.signal, switch, scorecards.get(watch.id, ()))
            # Unrelated features share the general route, and a new one may come with a model of its own.
            targets, in_part = self._targets(watch, switch), key.route != GENERAL
            if switch.follow(targets, self._now.timestamp(), counts_in_part=in_part):
                text = f"model switched from {switch.old} to {switch.new}"
                news.events.append(Event(watch_id=watch.id, at=self._now, kind="prompt", text=text))
                old = self._by_id.get(switch.old_watch)
                if old:  # The traffic has moved for good, so its figures need not wait for the smoothing.
                    watch.requests_per_day += old.requests_per_day
                    old.requests_per_day = 0
                if old and key in self._streams and _recipient(old) == _recipient(watch):
                    news.handovers[watch.id] = Handover(old, self._renamed(self._streams[key], old))
            if switch.stands != stood:
                news.urgent.add(watch.id)
            watch.live, watch.signal = lane.to_json(), lane.signal.to_json()
        return news

    def _predecessor(self, key: WatchKey) -> Watch | None:
        """Of the route's models that were in use, one that has just stopped, or else the busiest."""
        traffic = self._traffic[key.route]
        since = traffic[traffic.index(key) :]
        others = [
            other
            for (route, _, model), other in self._watches.items()
            if route == key.route and model != key.model
            if self._requests_before(other, key) >= SWITCH_REQUESTS
        ]
        seen_at = {other.id: self._seen_at.get(key_of(other)) for other in others}
        latest = max(filter(None, seen_at.values()), default=None)
        in_use = [other for other in others if key_of(other) in traffic or seen_at[other.id] == latest]
        daily = sum(other.requests_per_day for other in in_use) or 1

        def rank(other: Watch) -> tuple[bool, float]:
            missed = other.requests_per_day / daily * len(since) * (key_of(other) not in since)
            return missed >= _MISSED, other.requests_per_day

        old = max(in_use, key=rank, default=None)
        # A model that was itself paged as a bad switch is nothing to measure by.
        earlier = LiveSummary.from_json(old.signal).switch if old and old.state == "incident" else None
        return self._by_id.get(earlier.old_watch, old) if earlier else old

    def _requests_before(self, old: Watch, new: WatchKey) -> int:
        lane, traffic = LiveLane.from_json(old.live), self._traffic[new.route]
        seen = max(lane.replies_seen, sum(revision.seen for revision in lane.revisions.known.values()))
        return seen - traffic[traffic.index(new) :].count(key_of(old))

    def _targets(self, watch: Watch, switch: ModelSwitch) -> list[Target]:
        traffic, own = self._traffic[watch.route], key_of(watch)
        kinds: dict[WatchKey, Target] = {own: "new"}
        if old := self._by_id.get(switch.old_watch):
            kinds[key_of(old)] = "old"
        first = 0 if switch.last_seen_at or own not in traffic else traffic.index(own)
        return [kinds.get(key, "other") for key in traffic[first:]]

    def _renamed(self, stream: Stream, old: Watch) -> dict[str, str]:
        return {
            self._router.revision_of(
                replace(entry.exchange, model=old.model, alias=old.alias), old.route
            ): new
            for new, entry in {entry.revision: entry for entry in stream.entries}.items()
        }


def note_inherited(watch: Watch, now: datetime) -> None:
    """Tells the policy that the watch's probes now hold the old model's baselines."""
    lane = LiveLane.from_json(watch.live)
    assert lane.signal.switch
    lane.signal.switch.inherited_at = now.timestamp()
    watch.live, watch.signal = lane.to_json(), lane.signal.to_json()


def _claim_changes(signal: LiveSummary, switch: ModelSwitch, cards: Sequence[Scorecard]) -> None:
    """A metric's first change is the switch's, if it began with the new model's first replies."""
    for card in cards:
        count(switch.scores, card.observation.values | {Metric.CHOICE: 0})
    for metric, logged in signal.changes.items():
        if metric in switch.scores and metric not in switch.changed:
            life, change = switch.scores[metric], logged.declared
            switch.changed.append(metric)
            by_count = change.count_after >= REVISION_PART * life.size
            if by_count if metric is Metric.CHOICE else accounts_for(life, change):
                logged.switched, logged.edited, logged.new_kind = True, True, False


def _recipient(watch: Watch) -> tuple[str | None, ...]:
    """Who sees a replay. A gateway passes it on to the model's own vendor, who may never have had it."""
    maker = maker_of(watch.model.rpartition("/")[2])
    return watch.endpoint, watch.vendor or vendor_spelling(watch.model), maker
