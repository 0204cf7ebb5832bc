"""Gathers what people are told about incidents and pages, as the plain values that `alerts` words."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, func, select

from alerts.values import IncidentSummary, PageSummary, weight
from monitor.config import Config
from monitor.incidents import evidence
from monitor.incidents.edits import edit_of
from monitor.incidents.faults import with_faults
from monitor.incidents.grafana_links import watch_link
from monitor.routes.permissions import may_share
from monitor.store.incidents import Incident
from monitor.store.intake import IntakeState
from monitor.store.tables import Watch

_MARGIN = timedelta(days=1)  # That a page's dashboard shows before the onset and after the end.
_MOST_EXAMINED = 25  # Incidents of a page whose faults are looked up. One bad model can open hundreds.


def summarise_incident(incident: Incident, watch: Watch, now: datetime) -> IncidentSummary:
    return IncidentSummary(
        id=incident.id,
        watch_id=watch.id,
        route=watch.route,
        endpoint=watch.endpoint,
        model=watch.shown_model,
        cause=incident.cause,
        changes=incident.changes,
        onset=incident.onset,
        opened_at=incident.opened_at,
        updated_at=incident.updated_at,
        severity=incident.severity,
        state=incident.state,
        evidence=incident.evidence,
        host=incident.host,
        reproduced=incident.reproduced,
        worse=incident.worsened_at is not None,
        quiet=watch.retired_at is not None,
        muted_until=incident.muted_until if incident.is_muted(now) else None,
        closed_at=incident.closed_at,
        handled_by=incident.handled_by,
        reason=incident.reason,
    )


def summarise_page(
    session: Session,
    config: Config,
    rows: Sequence[tuple[Incident, Watch]],
    now: datetime,
    drill: bool = False,
) -> PageSummary:
    """It is fit for Slack: text comes only from routes that share examples."""
    incidents = sorted((summarise_incident(*row, now) for row in rows), key=_urgency, reverse=True)
    incidents[:_MOST_EXAMINED] = [
        with_faults(session, each, shows_text=may_share(config, each.route))
        for each in incidents[:_MOST_EXAMINED]
    ]
    watched = select(func.sum(Watch.requests_per_day)).where(col(Watch.retired_at).is_(None))
    requests = sum({watch.id: watch.requests_per_day for _, watch in rows}.values())
    shared = (incident for incident in incidents if may_share(config, incident.route))
    edit = edit_of(session, config, *next(row for row in rows if row[0].id == incidents[0].id))
    return PageSummary(
        incidents=incidents,
        now=now,
        config_path=str(config.path.absolute()),
        requests_per_day=0 if IntakeState.load(session).too_early_to_count else requests,
        traffic_share=requests / max(session.exec(watched).one() or 0, requests, 1),
        suspects=_suspects(session, incidents, now),
        example=next((found for each in shared for found in evidence.examples(session, each, most=1)), None),
        edited=edit.what if edit else None,
        difference=(edit.difference if edit else None) or (),
        link=_link(session, config, incidents),
        mentions=_mentions(config, incidents),
        drill=drill,
    )


def sharing_all_examples(config: Config) -> Config:
    """For text that is invented, or that goes only to the terminal."""
    return config.model_copy(update={"privacy": config.privacy.model_copy(update={"share_examples": ("*",)})})


def _urgency(incident: IncidentSummary) -> tuple[bool, bool, tuple[int, float]]:
    heaviest = max(map(weight, incident.changes), default=(0, 0))
    return not (incident.closed_at or incident.quiet), incident.cause != "unknown", heaviest


def _suspects(session: Session, incidents: Sequence[IncidentSummary], now: datetime) -> list[str]:
    """A webhook's message cannot be added to, so it names the routes that may yet join it."""
    lead = incidents[0]
    if lead.cause != "upstream" or lead.closed_at:
        return []
    model = session.get_one(Watch, lead.watch_id).model
    watches = select(Watch).filter_by(endpoint=lead.endpoint, model=model, state="suspect")
    suspected = {watch.route for watch in session.exec(watches) if watch.shown_state(now)[0] == "suspect"}
    return sorted(suspected - {incident.route for incident in incidents})


def _link(session: Session, config: Config, incidents: Sequence[IncidentSummary]) -> str | None:
    lead, ends = incidents[0], [incident.closed_at for incident in incidents if incident.closed_at]
    end = max(ends) + _MARGIN if len(ends) == len(incidents) else None
    start = min(incident.onset for incident in incidents) - _MARGIN
    return watch_link(session, config, lead.route, lead.model, start, end)


def _mentions(config: Config, incidents: Sequence[IncidentSummary]) -> list[str]:
    default = config.alerts.slack.mention if config.alerts.slack else ()
    waiting = (config.route(each.route).mention or default for each in incidents if each.waiting)
    return list(dict.fromkeys(name for names in waiting for name in names))
