"""The judge's part in a round of replays."""

import logging
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from sqlmodel import col, update

from detectors.checks import score
from detectors.policy import inputs
from detectors.policy.memory import Memory
from monitor.daemon.runtime import Runtime
from monitor.judge import gaps
from monitor.judge.audit import subject_of
from monitor.judge.family import family_warning
from monitor.judge.judge import Judge, Ruling, Subject
from monitor.judge.prompts import QUESTIONED
from monitor.judge.trust import note_answers, vet
from monitor.probes.replays import Replayed
from monitor.routes.permissions import may_judge
from monitor.store.database import DatabaseError
from monitor.store.leases import Lease, LeaseLost
from monitor.store.tables import Pool, Probe, Watch

log = logging.getLogger(__name__)
_warn_once = cache(log.warning)


class JudgedRound:
    def __init__(
        self, runtime: Runtime, lease: Lease, pool: Pool, watches: Sequence[Watch], loss_limit: float
    ) -> None:
        self._runtime = runtime
        self._lease = lease
        self._watches = {watch.id: watch for watch in watches if may_judge(runtime.config, watch.route)}
        self._judge = Judge(
            runtime.config,
            runtime.replayer,
            runtime.redactor,
            in_dollars=runtime.cap.in_dollars,
            stop=runtime.stopping,
            loss_limit=loss_limit,
            on_outcome=lambda _: runtime.pulse.beat(pool.lease),
        )
        if self._watches and (warning := family_warning(runtime.config, [pool.model])):
            _warn_once(warning)

    @property
    def lost(self) -> float:
        return self._judge.lost

    def add_verdicts(self, replayed: Sequence[Replayed], panels: Sequence[inputs.WatchView]) -> None:
        """Score these replays again with the judge's answers, where it gives them and can be trusted."""
        replies = [replay for replay in replayed if replay.card and replay.probe.watch_id in self._watches]
        if not replies:
            return
        memories = {probe.id: probe.memory for panel in panels for probe in panel.probes}
        try:
            rulings = self._trusted_rulings(replies, memories.values())
        except (LeaseLost, DatabaseError):
            raise
        except Exception:  # The replays are paid for, and the rules have scored them.
            log.exception("the judge failed")
            self._note(failing=True)
            rulings = None
        chance = random.Random(sum(memory.sent for memory in memories.values()))
        for replay, ruling in zip(replies, rulings or [Ruling()] * len(replies), strict=True):
            self._apply(replay, ruling, memories[replay.probe.id], chance)

    def _trusted_rulings(
        self, replies: Sequence[Replayed], memories: Iterable[Memory]
    ) -> list[Ruling] | None:
        record = vet(self._runtime, self._judge, self._lease, list(self._watches.values()))
        if record is None:
            self._note(failing=True)
        elif record.suspended:
            for memory in memories:
                gaps.forget_verdicts(memory, since=record.sound_at)
        else:
            return self._rule_on(replies)
        return None

    def _rule_on(self, replies: Sequence[Replayed]) -> list[Ruling]:
        probes = {replay.probe.id: replay.probe for replay in replies}
        subjects = self._questioned(probes)
        rulings = self._judge.rule_on([(subjects[replay.probe.id], replay.reply) for replay in replies])
        answered = sum(ruling.judgement is not None for ruling in rulings)
        asked = sum(ruling.asked for ruling in rulings) + sum(
            QUESTIONED not in p.checks for p in probes.values()
        )
        if asked:
            self._note(failing=2 * answered < asked)
        return rulings

    def _questioned(self, probes: dict[int, Probe]) -> dict[int, Subject]:
        """Questions are written once, and stored with the probe."""
        subjects = {
            id: subject_of(self._runtime, probe, self._watches[probe.watch_id].route)
            for id, probe in probes.items()
        }
        new = [id for id, probe in probes.items() if QUESTIONED not in probe.checks]
        written = self._judge.with_questions([subjects[id] for id in new])
        checklists = {id: checklist for id, checklist in zip(new, written, strict=True) if checklist}
        if checklists:
            with self._lease.write() as session:
                for id, checklist in checklists.items():
                    subjects[id] = replace(subjects[id], checklist=checklist)
                    probes[id].checks = self._runtime.scorer.dump(checklist) | {QUESTIONED: True}
                    unexpired = update(Probe).where(col(Probe.id) == id, col(Probe.retired_at).is_(None))
                    session.exec(unexpired.values(checks=probes[id].checks))
        return subjects

    def _apply(self, replay: Replayed, ruling: Ruling, memory: Memory, chance: random.Random) -> None:
        assert replay.card
        replay.spent += ruling.cost
        ruled = gaps.by_rules_alone(replay.card)
        if ruling.judgement is None:
            replay.set_score(ruled, gaps.unjudged(ruled.observation, memory, chance))
        else:
            judged = score(self._runtime.scorer.load(replay.probe.checks), replay.reply, ruling.judgement)
            replay.set_score(judged, gaps.observed(ruled, judged, memory))

    def _note(self, *, failing: bool) -> None:
        if not self._runtime.stopping.is_set():
            note_answers(self._runtime, self._judge, self._lease, failing=failing)
