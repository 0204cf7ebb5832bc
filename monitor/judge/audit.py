"""Notices that the judge itself has drifted, by having it score a frozen set of replies again.

The set only points at stored examples, so whatever erases or expires an example reaches it too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from sqlmodel import Session, col, select

from detectors.checks import score
from detectors.conversation import Reply
from monitor.judge.judge import Judge, Subject
from monitor.judge.prompts import version
from monitor.providers import bodies
from monitor.routes.checks import Scorer
from monitor.store.database import Store
from monitor.store.leases import Lease
from monitor.store.reviews import FrozenReply
from monitor.store.tables import Probe, Replay, Watch

FROZEN = 30
_TOLERATED_SHARE = 0.1
_CANDIDATES = 300


@dataclass(frozen=True, repr=False)
class _Example:
    replay: Replay
    subject: Subject
    frozen: Sequence[str] | None


@dataclass(frozen=True)
class Audit:
    frozen: int
    answered: int
    changed: int

    @property
    def conclusive(self) -> bool:
        return 2 * self.answered >= self.frozen

    @property
    def moved(self) -> bool:
        return self.changed >= max(2, _TOLERATED_SHARE * self.answered)


def audit(judge: Judge, scorer: Scorer, store: Store) -> Audit:
    """A verdict has changed only if it comes out differently twice, since no judge is quite steady."""
    with store.read() as session:
        examples = _examples(scorer, session, judge, col(FrozenReply.replay_id).is_not(None))
    verdicts = _verdicts(judge, examples)
    doubted = _changed(examples, verdicts)
    again = _verdicts(judge, doubted)
    unanswered = verdicts.count(None) + again.count(None)
    return Audit(len(examples), len(examples) - unanswered, len(_changed(doubted, again)))


def freeze(judge: Judge, scorer: Scorer, lease: Lease, room: int) -> int:
    """Add failures and passes in turn, so that a judge that softens shows as well as one that hardens.

    They are judged anew: a reply that was kept for a freak verdict would soon seem to have changed.
    """
    with lease.store.read() as session:
        candidates = _examples(scorer, session, judge, col(FrozenReply.replay_id).is_(None))
    distinct = {(each.replay.probe_id, each.replay.text): each for each in candidates}.values()
    sides = ([each for each in distinct if each.replay.judged == passed] for passed in (0, 1))
    chosen = list(filter(None, chain.from_iterable(zip_longest(*sides))))[:room]
    judged = {e.replay.id: found for e, found in zip(chosen, _verdicts(judge, chosen), strict=True) if found}
    with lease.write() as session:
        for replay_id in session.exec(select(Replay.id).where(col(Replay.id).in_(judged))):
            session.merge(FrozenReply(replay_id=replay_id, verdicts=judged[replay_id]))
    return len(judged)


def subject_of(scorer: Scorer, probe: Probe, route: str) -> Subject:
    return Subject(route, bodies.prompt_of(probe.api, probe.request), scorer.load(probe.checks))


def _examples(scorer: Scorer, session: Session, judge: Judge, condition: Any) -> list[_Example]:
    rows = session.exec(
        select(Replay, Probe, Watch.route, FrozenReply.verdicts)
        .join(Probe, col(Probe.id) == Replay.probe_id)
        .join(Watch, col(Watch.id) == Replay.watch_id)
        .outerjoin(FrozenReply)
        .where(condition, col(Replay.text).is_not(None), col(Replay.judged).is_not(None))
        .where(col(Probe.epoch).endswith(version(judge.settings)), col(Watch.retired_at).is_(None))
        .order_by(col(Replay.id).desc())
        .limit(_CANDIDATES)
    )
    return [_Example(replay, subject_of(scorer, probe, route), was) for replay, probe, route, was in rows]


def _verdicts(judge: Judge, examples: Sequence[_Example]) -> list[list[str] | None]:
    replies = [(e.subject, Reply(e.replay.text or "", prompt=e.subject.prompt)) for e in examples]
    return [
        [result.verdict for result in score(subject.checklist, reply, ruling.judgement).results]
        if ruling.judgement
        else None
        for (subject, reply), ruling in zip(replies, judge.rule_on(replies), strict=True)
    ]


def _changed(examples: Sequence[_Example], verdicts: Sequence[list[str] | None]) -> list[_Example]:
    return [each for each, now in zip(examples, verdicts, strict=True) if now not in (None, each.frozen)]
