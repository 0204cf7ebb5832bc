"""After a config edit or an upgrade, starts anew only what really changed."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from sqlmodel import Session, col, select, update

from detectors.change.history import History
from detectors.observation import Metric
from detectors.policy.memory import Memory
from monitor.panel.probes import Epoch
from monitor.runtime import Runtime
from monitor.store.leases import Lease
from monitor.store.panels import blank_probes, retire_probes, whole_probes
from monitor.store.tables import Probe, Replay, Watch
from monitor.store.tallies import ProbeTally
from monitor.traffic.isolation import isolated
from monitor.wire import bodies

log = logging.getLogger(__name__)


def update_panel(
    runtime: Runtime, lease: Lease, watch: Watch, ids: Sequence[int], in_question: set[Metric]
) -> None:
    """An open case needs the baselines of the metrics `in_question`, so their checks wait until it ends."""
    with runtime.store.read() as session:
        probes = list(whole_probes(session, ids).values())
    faults: Counter[str] = Counter()
    successors: dict[int, Probe | None] = {}
    texts: dict[int, str | None] = {}
    for probe in (probe for probe in probes if not runtime.stopping.is_set()):
        successors[probe.id] = None  # What cannot be brought up to date must not be kept.
        with isolated(faults):
            texts |= _examples_redacted_again(runtime, probe)
            successors[probe.id] = _successor(runtime, probe, watch, in_question)
    with lease.write() as session:
        for id, probe in whole_probes(session, successors).items():  # Less any that were erased meanwhile.
            _replace(runtime, session, probe, successors[id])
        for id, text in texts.items():
            session.exec(
                update(Replay).where(col(Replay.id) == id, col(Replay.text).is_not(None)).values(text=text)
            )
    if changed := sum(successor is None or successor.id is None for successor in successors.values()):
        log.info(
            "probes changed with the checks, redaction or judge", extra={"watch": watch.id, "probes": changed}
        )


def _successor(runtime: Runtime, probe: Probe, watch: Watch, in_question: set[Metric]) -> Probe | None:
    """The probe itself with a new epoch, or a new one that has the baselines which still hold."""
    copy = runtime.probes.up_to_date(probe, watch)
    if copy is None:
        return None
    old, new, memory = Epoch.of(probe), Epoch.of(copy), Memory.from_bytes(probe.memory)
    if changed := runtime.scorer.differences(probe.checks, copy.checks):
        changed.add(Metric.CHOICE)  # Any check may be the one that reads the label.
    if old.judge != new.judge and Metric.JUDGED not in in_question:
        memory.forget([Metric.JUDGED])

    if copy.request != probe.request and not in_question:
        return copy
    if copy.request != probe.request:
        # Redaction cannot wait. One more made-up value hardly moves a rate, so the case keeps its baseline.
        memory.history = History()
    elif not changed or changed & in_question:
        probe.epoch = str(new._replace(scorer=old.scorer) if changed else new)
        probe.memory = memory.to_bytes()
        return probe
    memory.forget(changed - in_question)
    copy.memory = memory.to_bytes()
    return copy


def _replace(runtime: Runtime, session: Session, stored: Probe, successor: Probe | None) -> None:
    if successor and successor.id == stored.id:
        tallies = update(ProbeTally).filter_by(probe_id=stored.id, epoch=stored.epoch)
        session.exec(tallies.values(epoch=successor.epoch))
        stored.epoch, stored.memory = successor.epoch, successor.memory
        return
    same_text = successor and successor.request == stored.request
    (retire_probes if same_text else blank_probes)(session, [stored.id], runtime.clock())
    session.add_all([successor] if successor else [])


def _examples_redacted_again(runtime: Runtime, probe: Probe) -> dict[int, str]:
    if Epoch.of(probe).redactor == runtime.redactor.version:
        return {}
    with runtime.store.read() as session:
        kept = select(Replay.id, Replay.text).where(
            Replay.probe_id == probe.id, col(Replay.text).is_not(None)
        )
        texts = session.exec(kept).all()
    prompt = bodies.prompt_of(probe.api, probe.request).text
    redact = cache(partial(runtime.redactor.reply, prompt_text=prompt))
    return {id: redact(text) for id, text in texts if text}
