"""Links into Grafana, for pages."""

from datetime import datetime

from alerts.grafana.addresses import FLEET, WATCH, link
from monitor.config import Config


def dashboard_link(
    config: Config, route: str | None, model: str, start: datetime, end: datetime | None
) -> str | None:
    """A watch's dashboard, or the fleet's without a route. With no end, the period runs up to now."""
    if not (grafana := config.alerts.grafana):
        return None
    if route is None:
        return link(grafana.home, FLEET, start, end)
    return link(grafana.home, WATCH, start, end, route=route, model=model)
