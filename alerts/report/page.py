"""Fills the templates. Every value is escaped, and a page loads nothing and runs no script."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from alerts import phrases
from alerts.report import charts, wording
from alerts.report.values import THIN, Report


@cache
def templates() -> Environment:
    """A page extends `shell.html`, which brings the styles."""
    environment = Environment(
        loader=PackageLoader("alerts.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(phrases=phrases, wording=wording, charts=charts, THIN=THIN)
    environment.filters.update(percent=phrases.percent, moment=phrases.moment, thousands="{:,.0f}".format)
    return environment


def report_page(report: Report) -> str:
    return templates().get_template("report.html").render(report=report)
