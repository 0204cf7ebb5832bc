"""The publish job: the weekly report when it is due, then whatever Grafana lacks."""

from typing import TYPE_CHECKING

from monitor.clock import Clock
from monitor.config import Config
from monitor.store.leases import Lease
from monitor.store.weeks import due_weeks

# The report and Grafana's libraries take a second to load, so each is imported when it is first needed.
if TYPE_CHECKING:
    from monitor.jobs.publish.grafana import GrafanaPublisher


class PublishJob:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._config = config
        self._clock = clock
        self._grafana = _publisher(config)

    def run(self, lease: Lease) -> None:
        now = self._clock()
        with lease.store.read() as session:
            due = due_weeks(session, self._config.alerts.weekly, now)
        for week in due:
            from monitor.jobs.publish.weekly_report import send_report

            send_report(self._config, lease, week, now)
        if self._grafana:
            self._grafana.publish(lease, now)


def check_grafana(config: Config) -> str:
    """One line on what works; changes nothing."""
    if not config.alerts.grafana:
        return "not configured"
    if not (grafana := _publisher(config)):
        return "links only; set `alerts.grafana.token_env` to publish dashboards"
    grafana.check()
    if not config.database_env and config.database.startswith("sqlite"):
        return "token accepted, but the dashboards will be empty: they need a PostgreSQL `database`"
    return "token accepted"


def _publisher(config: Config) -> "GrafanaPublisher | None":
    settings = config.alerts.grafana
    if not (settings and settings.token_env):
        return None
    from monitor.jobs.publish.grafana import GrafanaPublisher

    return GrafanaPublisher(settings, settings.token_env)
