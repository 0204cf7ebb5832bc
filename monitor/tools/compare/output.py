"""A comparison as a terminal table, as JSON and as HTML."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from alerts.compare import wording as words
from alerts.compare.values import ALL, ComparisonSummary, GateResult, SideComparison, SideSummary, SliceChange
from alerts.html import comparison_html
from alerts.phrases import is_amount, level, metric_name, percent
from detectors.conversation import JsonObject
from detectors.findings import Change
from detectors.observation import Metric
from monitor.clock import utc_now
from monitor.report.report import save_html
from monitor.tools.suite_levels import DimensionResult, levels_table

_STYLES = {"regression": "bold red", "worse": "yellow", "slower": "yellow", "better": "green"}
_LEGEND = (
    f"{words.UNITS} With 95% confidence, every interval that can fail the comparison holds the true change. "
    "`under N` means no significant difference; a difference of N would have been found."
)


def terminal(summary: ComparisonSummary) -> Iterator[RenderableType]:
    """Blocks, to be printed with an empty line between them."""
    yield Text.assemble((words.headline(summary), "bold"), "\n", words.scope(summary))
    for comparison in summary.comparisons:
        yield Text.assemble((f"{comparison.new.name}: ", "bold"), words.conclusion(comparison))
        if comparison.verdict is not GateResult.INCONCLUSIVE:
            yield _differences(comparison.rows)
        if words.shows_failures(comparison):
            failures = [
                (f"{f.route}: {f.cause}", percent(f.before), percent(f.after), words.reach(f))
                for f in comparison.failures
            ]
            yield _table(("Typical failures", "Old", "New", "Probes"), failures)
    measures = [(name, *cells) for name, cells in words.measures(summary).items()]
    yield _table(("", *(side.name for side in summary.sides)), measures)
    if summary.choices:
        choices = [(c.route, c.model, words.cost(c), words.at_worst(c)) for c in summary.choices]
        yield _table(("Route", "Cheapest that is good enough", "Cost per task", "At worst"), choices)
    if no_choice := words.no_choice(summary):
        yield Text(no_choice)
    for side in summary.sides:
        if side.standings:
            yield levels_table([DimensionResult(**row) for row in side.standings], side.name)
        for study in side.studies:
            title = f"{study.kind.capitalize()} of {side.name}: "
            yield Text.assemble((title, "bold"), words.study_result(study))
            variants = [(name, *_cells(change)) for name, change in study.variants.items()]
            heading = "Wording" if study.kind == "robustness" else "Without"
            yield _table((heading, "Before", "After", "Change", ""), variants)
    yield Text(f"{_LEGEND} {words.SPREADS}", "dim")


def _differences(rows: Sequence[SliceChange]) -> Table:
    """Each slice's pass rate, and its other metrics only where they moved."""
    lines: list[Sequence[RenderableType]] = []
    for by, title in words.SLICINGS.items():
        own = [row for row in rows if row.by == by]
        lines += [[Text(title, "bold")]] if own and by != ALL else []
        for row in own:
            metric = row.change.metric
            if (
                by == ALL
                or metric == Metric.PASS_RATE
                or (row.change.significant and row.gates)
                or row.allowed
            ):
                name = f"  {metric_name(metric)}" if by != ALL and metric != Metric.PASS_RATE else ""
                unseen = f"under {words.findable(metric, row.findable).split()[0]}"
                if_alike = unseen if is_amount(metric) or row.findable < 1 else "too few"
                cells = _cells(row.change, row.regression, if_alike)
                lines.append([name or words.slice_name(row) or metric_name(metric), *cells])
    return _table((words.SLICINGS[ALL], "Old", "New", "Change", "Result"), lines)


def _cells(change: Change, regression: bool = False, if_alike: str = "") -> list[RenderableType]:
    levels = [level(change.metric, number) for number in (change.before, change.after)]
    result = words.result(change, regression)
    return [*levels, words.move(change), Text(result or if_alike, _STYLES.get(result, ""))]


def _table(headings: Sequence[str], lines: Sequence[Sequence[RenderableType]]) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        numeric = heading in ("Old", "New", "Before", "After")
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for line in lines:
        table.add_row(*line)
    return table


def json_line(summary: ComparisonSummary, comparison: SideComparison) -> JsonObject:
    """Holds no prompt or reply, only the names of faults."""
    return {
        "old": summary.old.name,
        "new": comparison.new.name,
        "verdict": comparison.verdict,
        "finding": words.conclusion(comparison),
        "probes": summary.probes,
        "repeats": summary.repeats,
        "differences": [
            {
                "by": row.by,
                "slice": row.name or None,
                **_change_json(row.change, row.regression),
                "allowed": row.allowed,
                "findable": row.findable,
            }
            for row in comparison.rows
        ],
        "failures": [
            {name: value for name, value in vars(failure).items() if name != "example"}
            for failure in comparison.failures
        ],
        "sides": {"old": _side_json(summary.old), "new": _side_json(comparison.new)},
        "warnings": words.warnings(summary),
        "cheapest": summary.choices,
        "too_little_evidence": summary.undecided_routes,
    }


def _change_json(change: Change, regression: bool = False) -> JsonObject:
    low, high = change.interval
    levels = {"metric": change.metric, "before": change.before, "after": change.after}
    test = {"probes": change.count_after, "significant": change.significant, "regression": regression}
    return levels | {"low": low, "high": high} | test


def _side_json(side: SideSummary) -> JsonObject:
    fields = {name: value for name, value in vars(side).items() if name != "studies"}
    for study in side.studies:
        variants = [{"name": name, **_change_json(change)} for name, change in study.variants.items()]
        fields[study.kind] = {"spread": study.spread, "variants": variants}
    return fields


def write_html(summary: ComparisonSummary, out: Path) -> None:
    save_html(comparison_html(summary, utc_now()), out)
