"""The three kinds of panel that the dashboards are made of."""

from collections.abc import Mapping
from dataclasses import dataclass

from grafana_foundation_sdk.builders import common, stat, table, timeseries
from grafana_foundation_sdk.builders.dashboard import FieldColor, ThresholdsConfig
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models.common import BigValueGraphMode, DataSourceRef, TooltipDisplayMode
from grafana_foundation_sdk.models.dashboard import (
    DynamicConfigValue,
    FieldColorModeId,
    Threshold,
    ThresholdsMode,
)

from alerts.grafana.addresses import WATCH, uid_under

POSTGRES = "grafana-postgresql-datasource"
# Blanks for the installation's name and its data source's uid, filled in when a dashboard is finished.
NAME, SOURCE_UID = "<name>", "<datasource>"
DATASOURCE = DataSourceRef(type_val=POSTGRES, uid=SOURCE_UID)

_UNITS = {
    "percentunit": ("Constraints", "Format", "Shape", "Answers", "Refusals", "Findable drop", "Passed"),
    "ms": ("Response time",),
    "currencyUSD": ("Cost",),
}
_STATE_COLOURS = {
    "red": ("incident", "worse", "open", "acknowledged"),
    "orange": ("suspect", "thin", "blind"),
    "green": ("steady", "recovered"),
}
_TO_THE_WATCH = (
    f"/d/{uid_under(WATCH, NAME)}?var-route=${{__data.fields.Route:percentencode}}"
    "&var-model=${__data.fields.Model:percentencode}&var-watch=${__data.fields.Watch}&${__url_time_range}"
)


@dataclass(frozen=True)
class Sql(Dataquery, Builder["Sql"]):
    """The SDK has no query builder for PostgreSQL."""

    text: str
    format: str = "table"

    def build(self) -> "Sql":
        return self

    def to_json(self) -> dict[str, object]:
        return {
            "refId": "A",
            "editorMode": "code",
            "rawQuery": True,
            "rawSql": self.text,
            "format": self.format,
        }


def stat_panel(title: str, sql: str, unit: str = "short", alarm: str | None = None) -> stat.Panel:
    """With an `alarm` colour, any number above zero takes it."""
    steps = [Threshold(color="text"), *([Threshold(1, alarm)] if alarm else [])]
    panel = stat.Panel().title(title).datasource(DATASOURCE).with_target(Sql(sql)).span(4).height(4)
    panel.thresholds(ThresholdsConfig().mode(ThresholdsMode.ABSOLUTE).steps(steps))
    panel.reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
    return panel.graph_mode(BigValueGraphMode.NONE).unit(unit).no_value("0")


def table_panel(title: str, sql: str, span: int = 24, height: int = 8) -> table.Panel:
    """Columns get their unit, colours and links by name."""
    panel = table.Panel().title(title).datasource(DATASOURCE).with_target(Sql(sql)).span(span).height(height)
    colours = {state: {"color": colour} for colour, states in _STATE_COLOURS.items() for state in states}
    columns: dict[str, dict[str, object]] = {
        "Route": {"links": [{"title": "This watch", "url": _TO_THE_WATCH}]},
        "Watch": {"custom.hidden": True},
        "State": {
            "mappings": [{"type": "value", "options": colours}],
            "custom.cellOptions": {"type": "color-text"},
        },
        **{
            name: {"unit": unit, "decimals": 2 if name == "Cost" else 1}
            for unit, names in _UNITS.items()
            for name in names
        },
    }
    for name, settings in columns.items():
        if f'AS "{name}"' in sql:
            panel.override_by_name(name, _properties(settings))
    panel.thresholds(ThresholdsConfig().mode(ThresholdsMode.ABSOLUTE).steps([Threshold(color="text")]))
    return panel.decimals(0).filterable(True)


def time_series(title: str, sql: str, unit: str = "percentunit") -> timeseries.Panel:
    panel = timeseries.Panel().title(title).datasource(DATASOURCE).with_target(Sql(sql, "time_series"))
    panel.color_scheme(FieldColor().mode(FieldColorModeId.PALETTE_CLASSIC))
    panel.legend(common.VizLegendOptions().show_legend(True))
    panel.tooltip(common.VizTooltipOptions().mode(TooltipDisplayMode.MULTI))
    return panel.unit(unit).interval("1h").max_data_points(100).line_width(2).span(8).height(8)


def banded_series(title: str, sql: str, unit: str = "percentunit") -> timeseries.Panel:
    """Replays within their interval, and the logs dashed beside them."""
    blue, grey = ({"color": {"mode": "fixed", "fixedColor": colour}} for colour in ("blue", "gray"))
    unlisted = {"legend": True, "tooltip": False, "viz": False}
    edge = {**blue, "custom.lineWidth": 0, "custom.showPoints": "never", "custom.hideFrom": unlisted}
    return (
        time_series(title, sql, unit)
        .override_by_name("Replays", _properties(blue))
        .override_by_name("Low", _properties(edge))
        .override_by_name(
            "High", _properties({**edge, "custom.fillBelowTo": "Low", "custom.fillOpacity": 15})
        )
        .override_by_name("Logs", _properties({**grey, "custom.lineStyle": {"fill": "dash", "dash": [4, 4]}}))
    )


def _properties(settings: Mapping[str, object]) -> list[DynamicConfigValue]:
    return [DynamicConfigValue(name, value) for name, value in settings.items()]
