"""Turns the policy's findings into incidents."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlmodel import Session, select

from detectors.findings import Finding
from monitor.config import Config
from monitor.incidents.mutes import active_mutes, muted_until
from monitor.incidents.pages import Pager, paging
from monitor.store.incidents import Incident
from monitor.store.tables import Json, Watch

log = logging.getLogger(__name__)

_SAME_NOTICE_WITHIN = timedelta(days=7)


def record_findings(session: Session, config: Config, findings: Sequence[Finding], now: datetime) -> None:
    """Open, restate and close incidents, and queue what must be said of them, in the caller's transaction."""
    if not findings:
        return
    with paging(session, config, now) as pager:
        # A round that was under way when someone accepted still judges by the old baseline.
        accepted = set(session.exec(select(Watch.id).where(Watch.accept_pending)))
        for finding in findings:
            if finding.event == "notice":
                _record_notice(session, finding, now)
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
        event = "worse" if finding.event == "worse" else "restated"
        if event == "worse":
            incident.worsened_at = now
        elif finding.cause != incident.cause:
            event = "explained"
        if event != "restated":
            incident.state = "open"  # Whoever acknowledged it saw something else, so reminders start again.
        incident.sqlmodel_update(_columns(finding, now))
        pager.note(incident, event)
    else:
        incident = Incident(severity="regression", state="open", opened_at=now, **_columns(finding, now))
        incident.muted_until = muted_until(active_mutes(session, now), watch)
        session.add(incident)
        session.flush()
        where = {"incident": incident.id, "route": watch.route, "model": watch.model}
        log.info("incident opened", extra=where | {"metrics": incident.metrics, "cause": incident.cause})
    pager.page(incident, watch)


def _record_notice(session: Session, finding: Finding, now: datetime) -> None:
    notice = Incident(
        severity="notice", state="noted", opened_at=now, closed_at=now, **_columns(finding, now)
    )
    recent = select(Incident).filter_by(watch_id=finding.watch, severity="notice")
    for earlier in session.exec(recent.where(Incident.updated_at > now - _SAME_NOTICE_WITHIN)):
        if _notice_key(earlier) == _notice_key(notice):
            repeated = {"onset": earlier.onset, "closed_at": now, "repeats": earlier.repeats + 1}
            earlier.sqlmodel_update(_columns(finding, now) | repeated)
            return
    session.add(notice)


def _notice_key(notice: Incident) -> object:
    """What makes two notices the same: which metrics moved which way or, if none did, their words."""
    moves = {(change.metric, change.move > 0) for change in notice.changes}
    return notice.cause, moves or notice.evidence


def _columns(finding: Finding, now: datetime) -> Json:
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
