"""Fills the HTML templates. Every value is escaped, and the result loads nothing and runs no script."""

from datetime import datetime

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from alerts import phrases
from alerts.compare import wording as words
from alerts.compare.values import ComparisonSummary
from alerts.fault_wording import fault_with_reach
from alerts.report import charts, wording
from alerts.report.values import THIN, Report

_templates = Environment(
    loader=ChoiceLoader(
        [PackageLoader(package) for package in ("alerts", "alerts.report", "alerts.compare")]
    ),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(
    phrases=phrases, wording=wording, charts=charts, fault_with_reach=fault_with_reach, THIN=THIN
)
_templates.filters.update(percent=phrases.percent, moment=phrases.moment, thousands="{:,.0f}".format)


def report_html(report: Report) -> str:
    return _templates.get_template("report.html").render(report=report)


def comparison_html(summary: ComparisonSummary, made_at: datetime) -> str:
    return _templates.get_template("compare.html").render(summary=summary, words=words, made_at=made_at)
