"""After a config edit or an upgrade, starts anew only what really changed."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from sqlmodel import Session, col, select, update

from detectors.checks.habits import Departure
from detectors.conversation import JsonObject
from detectors.observation import Metric
from detectors.policy.memory import Memory
from monitor.clock import Clock
from monitor.config.endpoints import ApiName
from monitor.logs.exchange import Skip
from monitor.privacy.redactor import Redactor
from monitor.probes.costs import Tariff, Tariffs
from monitor.probes.maker import Epoch, ProbeMaker
from monitor.providers import bodies
from monitor.providers.addresses import api_at
from monitor.routes.checks import Scorer
from monitor.routes.skipping import attempt
from monitor.store.database import Store
from monitor.store.leases import Lease
from monitor.store.panels import HAS_DEPARTURES, blank_probes, panels, retire_probes, whole_probes
from monitor.store.tables import Probe, Replay, Watch
from monitor.store.tallies import ProbeTally

log = logging.getLogger(__name__)

_WAITING = "waiting"  # In place of the scorer's version, so that its checks are looked over again.


@dataclass(frozen=True)
class PanelUpdater:
    maker: ProbeMaker
    scorer: Scorer
    redactor: Redactor
    tariffs: Tariffs
    clock: Clock
    stopping: threading.Event

    def current_panels(
        self, lease: Lease, watches: Mapping[int, Watch], in_question: Callable[[int], set[Metric]]
    ) -> dict[int, list[Probe]]:
        """An open case needs the baselines of the metrics `in_question`, so their checks wait for its end."""
        with lease.store.read() as session:
            stored = panels(session, watches, with_memory=True)
        for id, watch in watches.items():
            epoch, sent_as = str(self.maker.epoch(watch.route)), cache(partial(self._sent_as, watch))
            if outdated := [
                p.id for p in stored[id] if p.epoch != epoch or sent_as(p.api) not in (None, p.sent_as)
            ]:
                self._update(lease, watch, outdated, in_question(id))
                lease.note_progress()
                with lease.store.read() as session:
                    stored[id] = panels(session, [id], with_memory=True)[id]
        return stored

    def _update(self, lease: Lease, watch: Watch, ids: Sequence[int], in_question: set[Metric]) -> None:
        with lease.store.read() as session:
            probes = list(whole_probes(session, ids).values())
        successors: dict[int, Probe | None] = {}
        texts: dict[int, str] = {}

        def renew(probe: Probe) -> Probe | None:
            texts.update(self._examples_redacted_again(lease.store, probe))
            return self._successor(probe, watch, in_question)

        for probe in (probe for probe in probes if not self.stopping.is_set()):
            successor = attempt(renew, probe)  # What cannot be brought up to date must not be kept.
            successors[probe.id] = None if isinstance(successor, Skip) else successor
        with lease.write() as session:
            for id, probe in whole_probes(session, successors).items():  # Less any erased meanwhile.
                if Epoch.of(probe).redactor != self.redactor.version:
                    _forget_fault_names(session, id)
                self._replace(session, probe, successors[id])
            with_text = update(Replay).where(col(Replay.text).is_not(None))
            for id, text in texts.items():
                session.exec(with_text.filter_by(id=id).values(text=text))
        if changed := sum(successor is None or successor.id is None for successor in successors.values()):
            facts = {"watch": watch.id, "probes": changed}
            log.info("probes changed with the checks, redaction or judge", extra=facts)

    def _successor(self, probe: Probe, watch: Watch, in_question: set[Metric]) -> Probe | None:
        """The probe itself with a new epoch, or a new one that has the baselines which still hold."""
        copy = self.maker.up_to_date(probe, watch)
        if copy is None:
            return None
        copy.sent_as = self._sent_as(watch, probe.api) or probe.sent_as
        new, memory = Epoch.of(copy), Memory.from_bytes(probe.memory)
        if Epoch.of(probe).redactor != new.redactor:
            memory.usual.names.clear()  # They are redacted anew from the next reply.
        if Epoch.of(probe).grader != new.grader and Metric.JUDGED not in in_question:
            memory.forget([Metric.JUDGED])
        changed = self.scorer.differences(probe.checks, copy.checks) if copy.epoch != probe.epoch else set()
        if changed:
            changed.add(Metric.CHOICE)  # Any check may be the one that reads the label.
        waiting = str(new._replace(scorer=_WAITING)) if changed & in_question else None

        if copy.request == probe.request and not self._is_sent_otherwise(probe, watch, memory):
            if waiting or not changed:
                probe.epoch, probe.sent_as = waiting or copy.epoch, copy.sent_as
                probe.memory = memory.to_bytes()
                return probe
        elif not in_question:
            return copy
        else:  # A new request cannot wait, and the case has no other baseline than the old request's.
            memory.forget_history()
            if waiting and (checks := self._checks_if_clean(probe)):
                copy.checks, copy.epoch, changed = checks, waiting, set()
        if changed - in_question:
            memory.forget(changed - in_question)
        copy.memory = memory.to_bytes()
        return copy

    def _sent_as(self, watch: Watch, made_in: ApiName) -> str | None:
        if not isinstance(tariff := self.tariffs.of(watch), Tariff):
            return None
        api = api_at(tariff.endpoint, made_in, watch.model, served_it=True)
        return " ".join([api, *sorted(tariff.endpoint.drop_parameters)])

    def _is_sent_otherwise(self, probe: Probe, watch: Watch, memory: Memory) -> bool:
        if not isinstance(tariff := self.tariffs.of(watch), Tariff):
            return False
        if not probe.sent_as:  # Schema 0001 did not note it, and translated with more loss.
            return memory.sent > 0 and probe.api != tariff.endpoint.api
        old_api, *were_dropped = probe.sent_as.split()
        toggled = set(were_dropped) ^ set(tariff.endpoint.drop_parameters)
        is_other_api = old_api != api_at(tariff.endpoint, probe.api, watch.model, served_it=True)
        return is_other_api or bool(toggled & {*probe.request, *bodies.settings_of(probe.request)})

    def _checks_if_clean(self, probe: Probe) -> JsonObject | None:
        """Its checks without the words that they quote, unless they hold something more to redact."""
        checks = probe.checks | {"checks": [check | {"source": None} for check in probe.checks["checks"]]}
        settings = {"rules": [check["rule"] for check in checks["checks"]]}
        return checks if self.redactor.with_surrogates(settings, probe.surrogates)[0] == settings else None

    def _examples_redacted_again(self, store: Store, probe: Probe) -> dict[int, str]:
        if Epoch.of(probe).redactor == self.redactor.version:
            return {}
        kept = select(Replay.id, Replay.text).where(
            Replay.probe_id == probe.id, col(Replay.text).is_not(None)
        )
        with store.read() as session:
            texts = session.exec(kept).all()
        prompt = bodies.prompt_of(probe.api, probe.request).text
        redact = cache(partial(self.redactor.reply, prompt_text=prompt))
        return {id: redact(text) for id, text in texts if text}

    def _replace(self, session: Session, stored: Probe, successor: Probe | None) -> None:
        if successor and successor.id == stored.id:
            tallies = update(ProbeTally).filter_by(probe_id=stored.id, epoch=stored.epoch)
            session.exec(tallies.values(epoch=successor.epoch))
            stored.epoch, stored.sent_as, stored.memory = successor.epoch, successor.sent_as, successor.memory
            return
        same_text = successor and successor.request == stored.request
        (retire_probes if same_text else blank_probes)(session, [stored.id], self.clock())
        session.add_all([successor] if successor else [])


def _forget_fault_names(session: Session, probe: int) -> None:
    """They passed other redaction rules, and the replies that they came from are gone."""
    departed = select(Replay).where(Replay.probe_id == probe, HAS_DEPARTURES)
    for replay in session.exec(departed):
        replay.departures = {
            m: list(Departure(*each).without_text()) for m, each in replay.departures.items()
        }
