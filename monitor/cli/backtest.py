"""`driftpanel backtest`."""

from contextlib import closing
from dataclasses import replace
from itertools import groupby

from rich import box
from rich.progress import track
from rich.table import Column, Table

from detectors.observation import AMOUNTS, MEANINGS, Metric
from monitor.cli.options import AsJson, LogFile, OptionalConfigPath
from monitor.cli.output import notes, print_json, results
from monitor.config import load_config
from monitor.errors import UserError
from monitor.routes.permissions import may_store
from monitor.tools.backtest.changes import BacktestChange, Why, changes_by_route
from monitor.tools.backtest.scores import score_log
from monitor.tools.backtest.switches import switch_changes
from monitor.tools.whole_log import read_unerased

_THIN = 100  # Replies under which even a large change can go unseen.
_HEADINGS: dict[Why, str] = {
    "worse": "REGRESSION",
    "better": "notice: improved",
    "recovered": "notice: recovered",
    "small": "notice: small",
    "traffic": "notice: other requests",
}


def command(file: LogFile, as_json: AsJson = False, config_path: OptionalConfigPath = None) -> None:
    """Each route, model and metric gets at most one false alarm in 100,000 records."""
    config = load_config(config_path)
    by_route = score_log(read_unerased(file, config, has_database=bool(config_path)), config)
    if not by_route:
        raise UserError("no record holds a reply; backtest needs a log of responses as well as requests")
    with closing(changes_by_route(by_route, config.paging)) as tested:
        shown = track(
            tested, "Testing", len(by_route), console=notes, transient=True, disable=not notes.is_terminal
        )
        rows = [row for _, its_rows in shown for row in its_rows]
    rows = sorted(
        switch_changes(by_route, rows, config.paging) + rows, key=lambda row: (row.route, row.model)
    )
    rows = [row if may_store(config, row.route) else replace(row, label=None) for row in rows]
    if as_json:
        for row in rows:
            print_json(row)
    else:
        _print_tables(rows)
    notes.print(_summary(rows, [len(scores.ids) for scores in by_route.values()]))


def _print_tables(rows: list[BacktestChange]) -> None:
    for (route, model), changes in groupby(rows, lambda row: (row.route, row.model)):
        headers = ("finding", "before → after\nmove, at 95%", "began at record\ndeclared at record")
        columns = (Column(header, overflow="fold") for header in headers)
        table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, leading=1)
        for row in changes:
            metric = f"choice of {row.label}" if row.label else row.metric.value
            if row.switched_from:
                metric += f"\nswitched from {row.switched_from}"
            heading = (
                "notice: worse" if (row.why, row.severity) == ("worse", "notice") else _HEADINGS[row.why]
            )
            cells = (heading, metric), _figures(row), (row.onset, row.record)
            style = "bold red" if row.severity == "regression" else None
            table.add_row(*("\n".join(lines) for lines in cells), style=style)
        results.print(f"{route} on {model}", style="bold")
        results.print(table)
        results.print()


def _figures(row: BacktestChange) -> tuple[str, str]:
    low, high = row.interval
    if row.metric in AMOUNTS:
        unit = "chars" if row.metric is Metric.LENGTH else MEANINGS[row.metric].unit
        return f"{row.before:,.0f} → {row.after:,.0f} {unit}", f"{low:+,.0f} to {high:+,.0f}"
    return f"{row.before:.1%} → {row.after:.1%}", f"{100 * low:+.1f} to {100 * high:+.1f} points"


def _summary(rows: list[BacktestChange], sizes: list[int]) -> str:
    regressions = sum(row.severity == "regression" for row in rows)
    summary = (
        f"Replies: {sum(sizes):,}. Routes by model: {len(sizes):,}. "
        f"Regressions: {regressions}. Notices: {len(rows) - regressions}."
    )
    if any(row.severity == "regression" and not row.paired for row in rows):
        summary += (
            "\nWhere requests did not repeat, the traffic may be the cause. Only replays can show that."
        )
    if thin := sum(size < _THIN for size in sizes):
        summary += f"\nToo few replies (under {_THIN}) to rule out a change: {thin:,} of {len(sizes):,}."
    return summary
