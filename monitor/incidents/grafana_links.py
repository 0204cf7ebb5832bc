"""Links into this installation's dashboards, whose name keeps them apart from another installation's."""

from datetime import datetime, timedelta

from sqlmodel import Session

from alerts.grafana.addresses import PROVISIONED, WATCH, WEEKLY, link, uid_under, week_uid
from monitor.config import Config
from monitor.config.reports import GrafanaConfig
from monitor.store.checkpoints import load_checkpoint

NAME_CHECKPOINT = "installation"


def published_name(session: Session, settings: GrafanaConfig) -> str | None:
    """None while the daemon publishes nothing, so that there are only provisioned dashboards to link to."""
    if not settings.token_env:
        return None
    return settings.name or load_checkpoint(session, NAME_CHECKPOINT).get("name")


def watch_link(
    session: Session, config: Config, route: str, model: str, start: datetime, end: datetime | None
) -> str | None:
    """With no end, the period runs up to now."""
    if not (grafana := config.alerts.grafana):
        return None
    name = published_name(session, grafana) or grafana.name or PROVISIONED
    return link(grafana.home, uid_under(WATCH, name), start, end, route=route, model=model)


def week_link(session: Session, config: Config, start: datetime, end: datetime) -> str | None:
    """Only a daemon that publishes has a dashboard pinned to the week."""
    if not (grafana := config.alerts.grafana):
        return None
    name = published_name(session, grafana)
    uid = uid_under(week_uid(start), name) if name else uid_under(WEEKLY, grafana.name or PROVISIONED)
    return link(grafana.home, uid, start, end - timedelta(seconds=1))
