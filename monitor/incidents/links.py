"""Links into this installation's dashboards, for pages and digests."""

from datetime import datetime, timedelta

from sqlmodel import Session

from alerts.grafana.addresses import FLEET, SHIPPED, WATCH, WEEKLY, link, owned, week_uid
from monitor.config import Config
from monitor.store.installation import published_name


def dashboard_link(
    session: Session, config: Config, route: str | None, model: str, start: datetime, end: datetime | None
) -> str | None:
    """A watch's dashboard, or the fleet's without a route. With no end, the period runs up to now."""
    if not (grafana := config.alerts.grafana):
        return None
    name = published_name(session, grafana) or grafana.name or SHIPPED
    if route is None:
        return link(grafana.home, owned(FLEET, name), start, end)
    return link(grafana.home, owned(WATCH, name), start, end, route=route, model=model)


def week_link(session: Session, config: Config, start: datetime, end: datetime) -> str | None:
    """Only a daemon that publishes has a dashboard pinned to the week."""
    if not (grafana := config.alerts.grafana):
        return None
    name = published_name(session, grafana)
    uid = owned(week_uid(start), name) if name else owned(WEEKLY, grafana.name or SHIPPED)
    return link(grafana.home, uid, start, end - timedelta(seconds=1))
