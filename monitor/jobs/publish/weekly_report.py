"""What is sent and kept of a weekly report."""

import logging
from collections.abc import Iterator
from datetime import datetime

from alerts.html import report_html
from alerts.phrases import command, metric_name
from alerts.report import wording
from alerts.report.values import Report
from monitor.config import Config
from monitor.errors import UserError
from monitor.incidents.grafana_links import week_link
from monitor.report.report import gather, save_html
from monitor.store.leases import Lease
from monitor.store.outbox import queue_digest
from monitor.store.tables import Json
from monitor.store.weeks import Week, WeekResult, mark_reported

log = logging.getLogger(__name__)


def send_report(config: Config, lease: Lease, week: Week, now: datetime) -> None:
    with lease.store.read() as session:
        report = gather(session, config, week, now)
        link = week_link(session, config, week.start, week.end)
    lines = [*wording.digest(report), _saved(config, report)]
    title = f"Drift report, {wording.period(week.start, week.end)}"
    with lease.write() as session:
        if queue_digest(session, f"weekly {week.start:%Y-%m-%d}", title, lines, link, now):
            session.add_all(_results(report))
        mark_reported(session, week)


def _saved(config: Config, report: Report) -> str:
    """Saves the HTML if the user named a folder, and says where to find it."""
    if folder := config.alerts.weekly.folder:
        out = folder / f"driftpanel-{report.start:%Y-%m-%d}.html"
        try:
            save_html(report_html(report), out)
        except UserError as error:  # The digest matters more than the file.
            log.warning("the weekly report was not saved", extra={"problem": str(error)})
            return f"The HTML report was not saved: {error}."
        return f"The full report is in {out}."
    return f"For the full report, run: {command('report', report.config_path)}"


def _results(report: Report) -> Iterator[WeekResult]:
    for place, watch in enumerate(report.watches):
        about_the_watch: Json = {
            "ended_at": report.end,
            "watch_id": watch.id,
            "place": place,
            "status": watch.status,
            "problem": wording.what_is_wrong(watch) if watch.needs_attention else "",
            "blind_spots": " ".join(watch.not_watched),
            "findable_drop": watch.findable_drop,
        }
        for metric in watch.metrics:
            yield WeekResult(
                **about_the_watch,
                metric=metric_name(metric.name),
                level=wording.level_with_interval(metric),
                last_week=wording.comparison_with_interval(metric.last_week),
                baseline=wording.comparison_with_interval(metric.baseline),
                replies=metric.level.replies,
            )
        if not watch.metrics:
            yield WeekResult(**about_the_watch)
