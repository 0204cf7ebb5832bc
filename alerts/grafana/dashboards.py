"""The dashboards. `python -m alerts.grafana.dashboards FOLDER [NAME [DATASOURCE]]` writes them as files."""

import json
import sys
import zlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from grafana_foundation_sdk.builders import dashboard as sdk
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import dashboard as models
from grafana_foundation_sdk.models.common import DataSourceRef

from alerts.grafana import addresses, queries
from alerts.grafana.addresses import PROVISIONED
from alerts.grafana.panels import (
    DATASOURCE,
    NAME,
    SOURCE_UID,
    banded_series,
    stat_panel,
    table_panel,
    time_series,
)
from alerts.grafana.queries import THE_WATCH
from alerts.phrases import metric_name
from alerts.report.wording import period
from detectors.observation import RATES

Json = dict[str, Any]


def current(name: str = PROVISIONED, datasource: str = PROVISIONED) -> list[Json]:
    """The dashboards that follow the clock."""
    weekly = (
        _weekly("Weekly drift report", addresses.WEEKLY).time("now-1w/w", "now-1w/w").week_start("monday")
    )
    return [_finish(dashboard, name, datasource) for dashboard in (_fleet(), _watch(), weekly)]


def for_week(start: datetime, end: datetime, name: str = PROVISIONED, datasource: str = PROVISIONED) -> Json:
    """The weekly report, fixed to one week."""
    dashboard = _weekly(f"Drift report, {period(start, end)}", addresses.week_uid(start))
    times = (f"{time:%Y-%m-%dT%H:%M:%S}.000Z" for time in (start, end - timedelta(seconds=1)))
    return _finish(dashboard.time(*times).tags([f"{NAME}-week"]), name, datasource)


def files(name: str = PROVISIONED, datasource: str = PROVISIONED) -> dict[str, str]:
    return {f"{each['uid']}.json": json.dumps(each, indent=2) + "\n" for each in current(name, datasource)}


def _fleet() -> sdk.Dashboard:
    panels = [
        stat_panel("Open incidents", queries.watches_in("incident"), alarm="red"),
        stat_panel("Thin or blind", queries.watches_in("thin", "blind"), alarm="orange"),
        stat_panel("Steady", queries.watches_in("steady")),
        stat_panel("Replays", queries.total("replies + errors", "lane = 'replay'")),
        stat_panel("Tokens", queries.total("input_tokens + output_tokens")),
        stat_panel("Cost, if known", queries.total("usd"), "currencyUSD"),
        table_panel("Watches", queries.FLEET, height=11),
        table_panel("Incidents and notices", queries.incidents()),
        *(
            time_series(f"{metric_name(metric).capitalize()} by day", queries.by_deployment(metric))
            for metric in ("constraints", "format", "shape", "answers", "refusal")
        ),
        time_series("Response time by day", queries.by_deployment("latency"), "ms"),
        time_series("Billed output in tokens by day", queries.by_deployment("cost"), "short"),
    ]
    return _dashboard("Fleet overview", addresses.FLEET, panels, [NAME]).time("now-7d", "now")


def _watch() -> sdk.Dashboard:
    replays = queries.replay_series
    panels = [
        *(banded_series(metric_name(m).capitalize(), queries.rate_series(m)).span(6) for m in RATES),
        banded_series("Reply length in characters", queries.length_series(), "short").span(6),
        banded_series("Response time", queries.expense_series("latency"), "ms").span(12),
        banded_series("Billed output in tokens", queries.expense_series("cost"), "short").span(12),
        table_panel("Incidents and notices", queries.incidents(THE_WATCH), height=6),
        *_slices(THE_WATCH),
        time_series("Tokens", replays('sum(input_tokens) AS "In", sum(output_tokens) AS "Out"'), "short"),
        time_series("Replay cost, if known", replays('sum(usd) AS "Spent"'), "currencyUSD"),
        time_series("Replays", replays('sum(replies) AS "Answered", sum(errors) AS "Failed"'), "short"),
        table_panel("Length in characters", queries.spread("length", THE_WATCH), span=12),
        table_panel("Versions and parameters", queries.versions(THE_WATCH), span=12),
    ]
    dashboard = _dashboard("Watch detail", addresses.WATCH, panels, [NAME, "watch:$watch"])
    for name, label, sql in (
        ("route", "Route", queries.ROUTES),
        ("model", "Model", queries.MODELS),
        ("watch", "Deployment", queries.WATCHES),
    ):
        variable = sdk.QueryVariable(name).label(label).datasource(DATASOURCE).query(sql).definition(sql)
        dashboard.with_variable(variable.refresh(models.VariableRefresh.ON_DASHBOARD_LOAD))
    return dashboard.time("now-7d", "now")


def _weekly(title: str, uid: str) -> sdk.Dashboard:
    panels = [
        table_panel("Needs attention", queries.week_column("problem", "What is wrong"), height=6).no_value(
            "Nothing"
        ),
        table_panel("Metrics, with intervals", queries.WEEK_METRICS, height=12),
        table_panel("Incidents and notices", queries.incidents()),
        table_panel("What could not be watched", queries.week_column("blind_spots", "Why"), height=6),
        *_slices("true"),
        table_panel("Length in characters", queries.spread("length"), span=12),
        table_panel("Response time in milliseconds", queries.spread("latency"), span=12),
        table_panel("Tokens and cost", queries.COSTS, span=12),
        table_panel("Versions and parameters", queries.versions(), span=12),
    ]
    return _dashboard(title, uid, panels, [NAME])


def _slices(scope: str) -> list[Builder[models.Panel]]:
    return [
        table_panel("By constraint type", queries.pass_rates("type", scope), span=8),
        table_panel("By checks in the prompt", queries.pass_rates("complexity", scope), span=8),
        table_panel("Failure causes", queries.causes(scope), span=8),
    ]


def _dashboard(
    title: str, uid: str, panels: Sequence[Builder[models.Panel]], marked: list[str]
) -> sdk.Dashboard:
    """It shows the annotations that have all of the `marked` tags."""
    dashboard = sdk.Dashboard(title).uid(addresses.uid_under(uid, NAME)).tags([NAME]).timezone("utc")
    dashboard.readonly().variables([]).tooltip(models.DashboardCursorSync.CROSSHAIR)
    dashboard.link(sdk.DashboardLink(NAME).type(models.DashboardLinkType.DASHBOARDS).tags([NAME]))
    for name, kind, colour in (
        ("Incidents", "incident", "red"),
        ("Prompt and model changes", "change", "orange"),
    ):
        target: Any = sdk.AnnotationTarget().type("tags").tags([*marked, kind]).match_any(False).limit(500)
        marks = sdk.AnnotationQuery().name(name).datasource(DataSourceRef("grafana", "-- Grafana --"))
        dashboard.annotation(marks.enable(True).icon_color(colour).target(target))
    for place, panel in enumerate(panels, start=1):
        panel.build().id_val = place
        dashboard.with_panel(panel)
    return dashboard


def _finish(dashboard: sdk.Dashboard, name: str, datasource: str) -> Json:
    """Panels name their data source outright: a variable would fall back on any other of its type."""
    text = JSONEncoder().encode(dashboard.build())
    built: Json = json.loads(text.replace(NAME, name).replace(f'"{SOURCE_UID}"', json.dumps(datasource)))
    # The stamp tells the daemon whether Grafana's copy is current.
    return built | {"description": f"Made by driftpanel ({zlib.crc32(json.dumps(built).encode()):08x})."}


if __name__ == "__main__":
    for name, text in files(*sys.argv[2:]).items():
        Path(sys.argv[1], name).write_text(text)
