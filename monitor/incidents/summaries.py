"""Gathers what a message says about incidents, as plain values."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, func, select

from alerts.slack.values import Example, Hit, Shift, Story
from monitor.config import Config
from monitor.incidents import evidence
from monitor.incidents.links import dashboard_link
from monitor.routes.permissions import may_share
from monitor.store.incidents import Incident
from monitor.store.intake import IntakeState
from monitor.store.tables import Json, Watch

_MARGIN = timedelta(days=1)

Members = Sequence[tuple[Incident, Watch]]


def hit_of(incident: Incident, watch: Watch, now: datetime) -> Hit:
    return Hit(
        id=incident.id,
        route=watch.route,
        endpoint=watch.endpoint,
        model=watch.model,
        cause=incident.cause,
        onset=incident.onset,
        shifts=tuple(sorted(map(_shift, incident.changes), key=lambda shift: -shift.weight)),
        state=incident.state,
        evidence=tuple(incident.evidence),
        host=incident.host,
        reproduced=incident.reproduced,
        worse=incident.worsened_at is not None,
        quiet=watch.retired_at is not None,
        muted_until=incident.muted_until if incident.is_muted(now) else None,
        closed_at=incident.closed_at,
        handled_by=incident.handled_by,
        reason=incident.reason,
    )


def story_of(
    session: Session, config: Config, members: Members, now: datetime, *, drill: bool = False
) -> Story:
    """Its example is fit for Slack: it comes only from a route that shares them."""
    hits = sorted((hit_of(incident, watch, now) for incident, watch in members), key=_urgency, reverse=True)
    watched = select(func.sum(Watch.requests_per_day)).where(col(Watch.retired_at).is_(None))
    requests = sum({watch.id: watch.requests_per_day for _, watch in members}.values())
    return Story(
        hits=tuple(hits),
        now=now,
        config_path=str(config.path),
        failures=evidence.failure_causes(session, [incident for incident, _ in members]),
        requests_per_day=0 if IntakeState.load(session).is_glimpse else requests,
        traffic_share=requests / max(session.exec(watched).one() or 0, requests, 1),
        suspects=_suspects(session, hits),
        example=_shared_example(session, config, hits),
        link=_link(session, config, hits),
        mentions=_mentions(config, hits),
        drill=drill,
    )


def _shift(change: Json) -> Shift:
    return Shift(**{name: value for name, value in change.items() if name != "onset"})


def _urgency(hit: Hit) -> tuple[bool, bool, float]:
    weight = max((shift.weight for shift in hit.shifts), default=0)
    return not (hit.closed_at or hit.quiet), hit.cause != "unknown", weight


def _suspects(session: Session, hits: Sequence[Hit]) -> tuple[str, ...]:
    """A webhook's message cannot be added to, so it names the routes that may yet join it."""
    lead = hits[0]
    if lead.cause != "upstream" or lead.closed_at:
        return ()
    suspected = select(Watch.route).filter_by(endpoint=lead.endpoint, model=lead.model, state="suspect")
    return tuple(sorted(set(session.exec(suspected)) - {hit.route for hit in hits}))


def _shared_example(session: Session, config: Config, hits: Sequence[Hit]) -> Example | None:
    for hit in hits:
        if may_share(config, hit.route):
            for example in evidence.examples(session, session.get_one(Incident, hit.id), hit, most=1):
                return example
    return None


def _link(session: Session, config: Config, hits: Sequence[Hit]) -> str | None:
    """The lead's dashboard, from well before the onset until now, or until a little after the end."""
    lead, ends = hits[0], [hit.closed_at for hit in hits if hit.closed_at]
    end = max(ends) + _MARGIN if len(ends) == len(hits) else None
    start = min(hit.onset for hit in hits) - _MARGIN
    return dashboard_link(session, config, lead.route, lead.model, start, end)


def _mentions(config: Config, hits: Sequence[Hit]) -> tuple[str, ...]:
    default = config.alerts.slack.mention if config.alerts.slack else ()
    waiting = (config.route(hit.route).mention or default for hit in hits if hit.waiting)
    return tuple(dict.fromkeys(name for names in waiting for name in names))
