"""The judge's part in a round of replays."""

import logging
import random
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from sqlmodel import col, update

from detectors.checks import score
from detectors.observation import Metric
from detectors.policy.memory import Memory
from monitor.clock import Clock
from monitor.config import Config
from monitor.judge import observations
from monitor.judge.audit import subject_of
from monitor.judge.judge import Judge, Ruling, Subject
from monitor.judge.same_maker import family_warning
from monitor.judge.trust import note_answers, vet
from monitor.privacy.redactor import Redactor
from monitor.probes.replays import ScoredReplay
from monitor.replay.outcome import CallOutcome
from monitor.replay.replayer import Replayer
from monitor.routes.checks import QUESTIONED, Scorer
from monitor.routes.permissions import may_judge
from monitor.store.database import DatabaseError
from monitor.store.leases import Lease, LeaseLost
from monitor.store.tables import Probe, Watch
from monitor.store.tallies import tally_overhead

log = logging.getLogger(__name__)
_warn_once = cache(log.warning)


@dataclass(frozen=True)
class RoundJudge:
    config: Config
    replayer: Replayer
    scorer: Scorer
    redactor: Redactor
    clock: Clock
    stopping: threading.Event

    def regrade(
        self,
        lease: Lease,
        replays: Sequence[ScoredReplay],
        watches: Sequence[Watch],
        memories: Mapping[int, Memory],
        loss_limit: float,
    ) -> float:
        """Score these replays again with the judge's answers, where there is one that can be trusted."""
        judged = {watch.id: watch for watch in watches if may_judge(self.config, watch.route)}
        if warning := family_warning(self.config, (watch.shown_model for watch in judged.values())):
            _warn_once(warning)
        replies = [replay for replay in replays if replay.card and replay.probe.watch_id in judged]
        if not replies:
            return 0
        outcomes: list[CallOutcome] = []

        def note(outcome: CallOutcome) -> None:
            outcomes.append(outcome)
            lease.note_progress()

        judge = Judge(
            self.config,
            self.replayer,
            self.redactor,
            in_dollars=self.config.replay.budget.in_dollars,
            stop=self.stopping,
            loss_limit=loss_limit,
            on_outcome=note,
        )
        rulings = [Ruling()] * len(replies)
        try:
            if self._is_trusted(judge, lease, list(judged.values()), memories.values()):
                rulings = self._rule_on(judge, lease, replies, judged)
        except (LeaseLost, DatabaseError):
            raise
        except Exception:  # The replays are paid for, and the rules have scored them.
            log.exception("the judge failed")
            self._note(judge, lease, failing=True)
        with lease.write() as session:
            tally_overhead(session, min(judged), "judge", outcomes, self.clock())
        chance = random.Random(sum(memory.sent for memory in memories.values()))
        for replay, ruling in zip(replies, rulings, strict=True):
            self._apply(replay, ruling, memories[replay.probe.id], chance)
        return judge.lost

    def _is_trusted(
        self, judge: Judge, lease: Lease, watches: Sequence[Watch], memories: Iterable[Memory]
    ) -> bool:
        record = vet(judge, self.scorer, lease, watches, self.clock())
        if record is None:
            self._note(judge, lease, failing=True)
            return False
        for memory in memories if record.suspended else ():
            memory.forget_since(Metric.JUDGED, record.sound_at)  # It may have been drifting since.
        return not record.suspended

    def _rule_on(
        self, judge: Judge, lease: Lease, replies: Sequence[ScoredReplay], watches: Mapping[int, Watch]
    ) -> list[Ruling]:
        probes = {replay.probe.id: replay.probe for replay in replies}
        subjects = {id: subject_of(self.scorer, p, watches[p.watch_id].route) for id, p in probes.items()}
        subjects |= self._write_questions(judge, lease, probes, subjects)
        rulings = judge.rule_on([(subjects[replay.probe.id], replay.reply) for replay in replies])
        answered = sum(ruling.judgement is not None for ruling in rulings)
        unquestioned = sum(QUESTIONED not in probe.checks for probe in probes.values())
        if asked := sum(ruling.asked for ruling in rulings) + unquestioned:
            self._note(judge, lease, failing=2 * answered < asked)
        return rulings

    def _write_questions(
        self, judge: Judge, lease: Lease, probes: Mapping[int, Probe], subjects: Mapping[int, Subject]
    ) -> dict[int, Subject]:
        """Once for each probe, with which they are stored."""
        new = [id for id, probe in probes.items() if QUESTIONED not in probe.checks]
        written = judge.with_questions([subjects[id] for id in new])
        checklists = {id: checklist for id, checklist in zip(new, written, strict=True) if checklist}
        if checklists:
            with lease.write() as session:
                for id, checklist in checklists.items():
                    probes[id].checks = self.scorer.dump(checklist, subjects[id].route) | {QUESTIONED: True}
                    unexpired = update(Probe).where(col(Probe.id) == id, col(Probe.retired_at).is_(None))
                    session.exec(unexpired.values(checks=probes[id].checks))
        return {id: replace(subjects[id], checklist=checklist) for id, checklist in checklists.items()}

    def _apply(self, replay: ScoredReplay, ruling: Ruling, memory: Memory, chance: random.Random) -> None:
        assert replay.card
        replay.spent += ruling.cost
        ruled = observations.by_rules_alone(replay.card)
        if ruling.judgement is None:
            replay.card, replay.observation = ruled, observations.unjudged(ruled.observation, memory, chance)
        else:
            replay.card = score(self.scorer.load(replay.probe.checks), replay.reply, ruling.judgement)
            replay.observation = observations.observed(ruled, replay.card, memory)

    def _note(self, judge: Judge, lease: Lease, *, failing: bool) -> None:
        if not self.stopping.is_set():
            note_answers(judge, lease, self.clock(), failing=failing)
