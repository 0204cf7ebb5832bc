"""Seeds a database with weeks of scored replays, through the real scorer and tallies."""

import random
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from uuid import uuid4

from sqlmodel import select

from detectors.checks import Check, Checklist, compose, score
from detectors.checks.parsing import ParsedReply
from detectors.checks.rule import Rule
from detectors.checks.verdict import Cause, met, missed
from detectors.conversation import Reply
from detectors.findings import Change
from detectors.observation import Metric
from monitor.config import parse_config
from monitor.store.database import open_store
from monitor.store.incidents import Incident
from monitor.store.tables import Event, Pool, Probe, Replay, Watch
from monitor.store.tallies import BASELINE_REPLIES, tally_logged, tally_replays

MONDAY = datetime(2027, 3, 1, tzinfo=UTC)
NEVER = datetime(2200, 1, 1, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
PROMPT = "Summarise the parcel complaint as JSON with the keys topic and summary, in at most 20 words."
GOOD = '{"topic": "delivery", "summary": "The parcel came two days late and the box was wet."}'
FENCED = f"```json\n{GOOD}\n```"
MISFILED = GOOD.replace("delivery", "billing")
WORDY = GOOD.replace("was wet", "was wet" + ", and the customer would like to hear from us" * 2)


class Brief(Rule):
    """Stands for any constraint, so that the seeded figures do not move with the catalog."""

    kind = "brief"

    def check(self, reply):
        return missed("wordy", Cause.TOO_LONG) if len(reply.text.split()) > 20 else met("brief")


@cache
def scorecard(text):
    checks = compose(["not_empty", "no_refusal", "json"])
    return score(Checklist.of([*checks, Check("brief", Brief())]), Reply(text))


def steady(at, chance):
    return FENCED if chance < 0.02 else WORDY if chance > 0.95 else GOOD


def fenced_from(onset, share=0.5):
    return lambda at, chance: FENCED if at >= onset and chance < share else steady(at, chance)


class History:
    """A model is a function from a time and a chance in [0, 1) to a reply, or to None for a timeout."""

    def __init__(self, folder, **settings):
        self.config = parse_config(settings, folder / "driftpanel.yaml")
        self.store = open_store(self.config)
        self._random = random.Random(0)
        self._sent = Counter()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.store.close()

    def add(self, row):
        with self.store.write() as session:
            session.add(row)
        return row

    def watch(self, route, since, probes=10, model="gpt-4o", endpoint="main", prompt=PROMPT, **fields):
        pool = self.add(Pool(endpoint=endpoint, model=model, due_at=NEVER))
        fields = {"state": "steady", "first_seen_at": since, "last_seen_at": since} | fields
        watch = self.add(Watch(pool_id=pool.id, route=route, endpoint=endpoint, model=model, **fields))
        self.add_probes(watch, probes, since, prompt)
        return watch

    def add_probes(self, watch, number, at, prompt=PROMPT):
        request = {"model": watch.model, "messages": [{"role": "user", "content": prompt}]}
        common = {"revision": "r1", "epoch": "1", "api": "openai-chat", "checks": {}, "created_at": at}
        with self.store.write() as session:
            for digest in (uuid4().hex for _ in range(number)):
                session.add(Probe(watch_id=watch.id, request=request, request_hash=digest, **common))

    def replay(self, watch, start, end, model=steady, every=6 * HOUR, logged=0, stretch=1.0, effort=1.0):
        """Rounds of the whole panel, each with `logged` replies in the live lane.

        `stretch` multiplies the length, and `effort` the latency and the billed output.
        """
        kept = set()
        with self.store.write() as session:
            probes = session.exec(select(Probe).filter_by(watch_id=watch.id, retired_at=None)).all()
            for at in (start + every * turn for turn in range((end - start) // every)):
                texts = [model(at, self._random.random()) for _ in range(len(probes) + logged)]
                cards = [self._scored(text, stretch) for text in texts]
                for place, (probe, text) in enumerate(zip(probes, texts, strict=False)):
                    self._sent[probe.id] += text is not None
                    if text is not None and self._sent[probe.id] > BASELINE_REPLIES:
                        learnt = {Metric.SHAPE: int(text != FENCED), Metric.ANSWERS: int(text != MISFILED)}
                        cards[place] = replace(cards[place], learnt=learnt)
                replays = [
                    self._replay(watch, probe, at, card, effort)
                    for probe, card in zip(probes, cards, strict=False)
                ]
                for replay, text in zip(replays, texts, strict=False):
                    if (outcome := (replay.probe_id, text, at.isocalendar().week)) not in kept:
                        kept.add(outcome)
                        replay.text = text
                session.add_all(replays)
                tally_replays(session, replays, cards[: len(probes)])
                tally_logged(session, watch.id, list(filter(None, cards[len(probes) :])), at)

    def incident(self, watch, onset, metric=Metric.FORMAT, before=0.98, after=0.5, **fields):
        move = after - before
        interval = (move - abs(move) / 5, move + abs(move) / 5)
        change = Change(metric, onset.timestamp(), before, after, interval, 600, 90)
        fields = {
            "severity": "regression",
            "state": "open",
            "cause": "upstream",
            "changes": [change],
        } | fields
        times = {"onset": onset, "opened_at": onset + HOUR / 2, "updated_at": onset + HOUR / 2}
        if not fields.get("closed_at"):
            watch.state = "incident"
            self.add(watch)
        return self.add(Incident(watch_id=watch.id, **times | fields))

    def notice(self, watch, at, metric, before, after):
        return self.incident(watch, at, metric, before, after, severity="notice", state="noted", closed_at=at)

    def event(self, watch, at, kind="model", text="gpt-4o-0806 → gpt-4o-1120"):
        return self.add(Event(watch_id=watch.id, at=at, kind=kind, text=text))

    def _scored(self, text, stretch):
        if text is None:
            return None
        length = round(len(text) * stretch * self._random.lognormvariate(0, 0.2))
        return replace(scorecard(text), parsed=ParsedReply(length))

    def _replay(self, watch, probe, at, card, effort):
        sent = {"watch_id": watch.id, "probe_id": probe.id, "sent_at": at, "requested_model": watch.model}
        if card is None:
            return Replay(**sent, scorer_version="1", failure="timeout")
        return Replay(
            **sent,
            **card.observation.rates,
            scorer_version="1",
            served_model=f"{watch.model}-0806",
            parameters={"temperature": 0.2},
            input_tokens=200,
            output_tokens=round(50 * effort),
            usd=0.001,
            latency_ms=800 * effort * self._random.lognormvariate(0, 0.3),
            length=card.length,
            cause=card.cause,
            departures={"answers": ["changed", "topic"]} if card.learnt.get(Metric.ANSWERS) == 0 else {},
        )
