"""After a config edit or an upgrade, starts anew only what really changed."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from sqlmodel import Session, col, select, update

from detectors.change.history import History
from detectors.conversation import JsonObject
from detectors.observation import Metric
from detectors.policy.memory import Memory
from monitor.daemon.runtime import Runtime
from monitor.probes.costs import Tariff
from monitor.probes.maker import Epoch
from monitor.providers import bodies
from monitor.routes.isolation import isolated
from monitor.store.leases import Lease
from monitor.store.panels import blank_probes, retire_probes, whole_probes
from monitor.store.tables import Probe, Replay, Watch
from monitor.store.tallies import ProbeTally

log = logging.getLogger(__name__)

_WAITING = "waiting"  # In place of the scorer's version, so that its checks are looked over again.


def outdated_probes(runtime: Runtime, watch: Watch, panel: Sequence[Probe]) -> list[int]:
    epoch, sent_as = str(runtime.probes.epoch(watch.route)), _sent_as(runtime, watch)
    return [probe.id for probe in panel if probe.epoch != epoch or sent_as not in (None, probe.sent_as)]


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
    copy.sent_as = _sent_as(runtime, watch) or probe.sent_as
    new, memory = Epoch.of(copy), Memory.from_bytes(probe.memory)
    if Epoch.of(probe).judge != new.judge and Metric.JUDGED not in in_question:
        memory.forget([Metric.JUDGED])
    changed = runtime.scorer.differences(probe.checks, copy.checks) if copy.epoch != probe.epoch else set()
    if changed:
        changed.add(Metric.CHOICE)  # Any check may be the one that reads the label.
    waiting = str(new._replace(scorer=_WAITING)) if changed & in_question else None

    if copy.request == probe.request and not _is_sent_otherwise(probe, copy.sent_as):
        if waiting or not changed:
            probe.epoch, probe.sent_as, probe.memory = waiting or copy.epoch, copy.sent_as, memory.to_bytes()
            return probe
    elif not in_question:
        return copy
    else:  # A new request cannot wait, and the case has no other baseline than the old request's.
        memory.history = History()
        if waiting and (checks := _checks_if_clean(runtime, probe)):
            copy.checks, copy.epoch, changed = checks, waiting, set()
    if changed - in_question:
        memory.forget(changed - in_question)
    copy.memory = memory.to_bytes()
    return copy


def _sent_as(runtime: Runtime, watch: Watch) -> str | None:
    tariff = runtime.tariff(watch)
    return (
        " ".join([tariff.endpoint.api, *sorted(tariff.endpoint.drop_parameters)])
        if isinstance(tariff, Tariff)
        else None
    )


def _is_sent_otherwise(probe: Probe, sent_as: str | None) -> bool:
    if not (probe.sent_as and sent_as):
        return False
    (old_api, *were_dropped), (api, *dropped) = probe.sent_as.split(), sent_as.split()
    return api != old_api or bool((set(dropped) ^ set(were_dropped)) & probe.request.keys())


def _checks_if_clean(runtime: Runtime, probe: Probe) -> JsonObject | None:
    """Its checks without the words that they quote, unless they hold something more to redact."""
    checks = probe.checks | {"checks": [check | {"source": None} for check in probe.checks["checks"]]}
    settings = {"rules": [check["rule"] for check in checks["checks"]]}
    return checks if runtime.redactor.with_surrogates(settings, probe.surrogates)[0] == settings else None


def _replace(runtime: Runtime, session: Session, stored: Probe, successor: Probe | None) -> None:
    if successor and successor.id == stored.id:
        tallies = update(ProbeTally).filter_by(probe_id=stored.id, epoch=stored.epoch)
        session.exec(tallies.values(epoch=successor.epoch))
        stored.epoch, stored.sent_as, stored.memory = successor.epoch, successor.sent_as, successor.memory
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
