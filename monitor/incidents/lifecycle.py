"""Turns the policy's findings into incidents."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlmodel import Session, select

from detectors.findings import Change, Finding
from monitor.config import Config
from monitor.incidents.faults import with_faults
from monitor.incidents.mutes import active_mutes, muted_until
from monitor.incidents.notices import record_notice
from monitor.incidents.onsets import with_true_onset
from monitor.incidents.pages import Pager, paging
from monitor.incidents.summaries import summarise_incident
from monitor.store.incidents import Incident
from monitor.store.tables import Json, Watch

log = logging.getLogger(__name__)


def record_findings(session: Session, config: Config, findings: Sequence[Finding], now: datetime) -> None:
    """Open, restate and close incidents, and queue what must be said of them, in the caller's transaction."""
    if not findings:
        return
    with paging(session, config, now) as pager:
        # A round that was under way when someone accepted still judges by the old baseline.
        accepted = set(session.exec(select(Watch.id).where(Watch.accept_pending)))
        for finding in findings:
            if finding.event == "notice":
                columns = _columns(session, finding, now)
                notice = Incident(severity="notice", state="noted", opened_at=now, closed_at=now, **columns)
                record_notice(session, config, notice, now)
            elif finding.event == "recovered":
                _close(pager, finding.watch, "recovered")
            elif finding.event == "dropped":
                _close(pager, finding.watch, "dropped", " ".join(finding.evidence))
            elif finding.watch not in accepted:
                _record_regression(pager, finding)


def drop_incident(session: Session, config: Config, watch_id: int, reason: str, now: datetime) -> None:
    """Close the watch's incident, if it has one, without calling it recovered."""
    with paging(session, config, now) as pager:
        _close(pager, watch_id, "dropped", reason)


def as_finding(incident: Incident) -> Finding:
    """An open incident, as the policy stated it."""
    return Finding(
        incident.watch_id,
        "regression",
        incident.cause,
        tuple(incident.changes),
        tuple(incident.evidence),
        incident.host,
        incident.reproduced,
    )


def _open_incident(session: Session, watch_id: int) -> Incident | None:
    return session.exec(select(Incident).filter_by(watch_id=watch_id, closed_at=None)).first()


def _close(pager: Pager, watch_id: int, state: str, reason: str | None = None) -> None:
    if incident := _open_incident(pager.session, watch_id):
        incident.reason = reason
        pager.close(incident, state)


def _record_regression(pager: Pager, finding: Finding) -> None:
    session, now = pager.session, pager.now
    watch = session.get_one(Watch, finding.watch)
    if incident := _open_incident(session, watch.id):
        event, known, known_cause = "restated", incident.changes, incident.cause
        incident.sqlmodel_update(_columns(session, finding, now))
        if finding.event == "worse" and not _adds_nothing(session, incident, watch, known):
            event, incident.worsened_at = "worse", now
        elif finding.cause != known_cause:
            event = "explained"
        if event != "restated":
            incident.state = "open"  # Whoever acknowledged it saw something else, so reminders start again.
        pager.note(incident, event)
    else:
        columns = _columns(session, finding, now)
        incident = Incident(severity="regression", state="open", opened_at=now, **columns)
        incident.muted_until = muted_until(active_mutes(session, now), watch)
        session.add(incident)
        session.flush()
        where = {"incident": incident.id, "route": watch.route, "model": watch.shown_model}
        log.info(
            "incident opened", extra=where | {"metrics": ",".join(incident.metrics), "cause": incident.cause}
        )
    pager.page(incident, watch)


def _adds_nothing(session: Session, incident: Incident, watch: Watch, known: Sequence[Change]) -> bool:
    """Whether all that is new is metrics that the known fault explains."""
    moves = {(change.metric, change.move) for change in known}
    new = {change.metric for change in incident.changes if (change.metric, change.move) not in moves}
    summary = with_faults(session, summarise_incident(incident, watch, incident.updated_at), shows_text=False)
    return bool(new) and new.issubset(summary.explained)


def _columns(session: Session, finding: Finding, now: datetime) -> Json:
    finding = with_true_onset(session, finding)
    onsets = (datetime.fromtimestamp(change.onset, UTC) for change in finding.changes)
    return {
        "watch_id": finding.watch,
        "cause": finding.cause,
        "changes": list(finding.changes),
        "evidence": list(finding.evidence),
        "host": finding.host,
        "reproduced": finding.reproduced,
        "onset": min(onsets, default=now),
        "updated_at": now,
    }
