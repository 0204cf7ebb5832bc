"""A comparison as a terminal table, as JSON and as a page."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from alerts.phrases import metric_name, percent
from alerts.report import contest_wording as words
from alerts.report.contest import ALL, PASS_RATE, Contest, Profile, Row, Summary, Verdict
from alerts.report.page import templates
from alerts.report.values import Comparison, Spread
from detectors.conversation import JsonObject
from monitor.clock import utc_now
from monitor.probes.suites.levels import Standing, levels_table
from monitor.report.saving import save_page

_STYLES = {"regression": "bold red", "worse": "yellow", "better": "green"}
_LEGEND = (
    "Changes are in points, or characters for length; the intervals hold together at 95%. "
    "`under N`: no significant difference, where one of N could have been seen."
)


def terminal(summary: Summary) -> Iterator[RenderableType]:
    """Blocks, to be printed with an empty line between them."""
    yield Text.assemble((words.headline(summary), "bold"), "\n", words.extent(summary))
    for contest in summary.contests:
        yield Text.assemble((f"{contest.new.name}: ", "bold"), words.finding(contest))
        if contest.verdict is not Verdict.INCONCLUSIVE:
            yield _differences(contest.rows)
        if contest.verdict is Verdict.REGRESSION and contest.failures:
            failures = [
                (f"{f.route}: {f.cause}", percent(f.before), percent(f.after)) for f in contest.failures
            ]
            yield _table(("Typical failures", "Old", "New"), failures)
    measures = [(name, *cells) for name, cells in words.measures(summary).items()]
    yield _table(("", *(side.name for side in summary.profiles)), measures)
    if summary.choices:
        choices = [(c.route, c.model, words.cost(c), words.at_worst(c)) for c in summary.choices]
        yield _table(("Route", "Cheapest that holds up", "Cost per task", "At worst"), choices)
    for side in summary.profiles:
        if side.standings:
            yield levels_table([Standing(**row) for row in side.standings], side.name)
        for study in side.studies:
            yield Text.assemble((f"{study.kind.capitalize()} of {side.name}: ", "bold"), words.lesson(study))
            variants = [(variant.name, *_cells(variant.comparison, "")) for variant in study.variants]
            yield _table(
                ("Wording" if study.kind == "robustness" else "Without", "Before", "After", "Change", ""),
                variants,
            )
    yield Text(f"{_LEGEND} {words.SPREADS}", "dim")


def _differences(rows: Sequence[Row]) -> Table:
    """Each slice's pass rate, and its other metrics only where they moved."""
    lines: list[Sequence[RenderableType]] = []
    for by, title in words.SLICINGS.items():
        own = [row for row in rows if row.by == by]
        lines += [[Text(title, "bold")]] if own and by != ALL else []
        for row in own:
            metric = row.comparison.metric
            if by == ALL or metric == PASS_RATE or row.comparison.significant:
                name = f"  {metric_name(metric)}" if by != ALL and metric != PASS_RATE else ""
                unseen = f"under {words.findable(metric, row.findable).split()[0]}"
                cells = _cells(
                    row.comparison, unseen if metric == "length" or row.findable < 1 else "too few"
                )
                lines.append([name or words.slice_name(row) or metric_name(metric), *cells])
    return _table((words.SLICINGS[ALL], "Old", "New", "Change", "Result"), lines)


def _cells(comparison: Comparison, if_alike: str) -> list[RenderableType]:
    levels = [words.level(comparison.metric, level) for level in (comparison.before, comparison.after)]
    result = words.result(comparison)
    return [*levels, words.change(comparison), Text(result or if_alike, _STYLES.get(result, ""))]


def _table(headings: Sequence[str], lines: Sequence[Sequence[RenderableType]]) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        numeric = heading in ("Old", "New", "Before", "After")
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for line in lines:
        table.add_row(*line)
    return table


def json_line(summary: Summary, contest: Contest) -> JsonObject:
    """Holds no prompt or reply text."""
    return {
        "old": summary.old.name,
        "new": contest.new.name,
        "verdict": contest.verdict,
        "finding": words.finding(contest),
        "probes": summary.probes,
        "repeats": summary.repeats,
        "differences": [
            {"by": row.by, "slice": row.name or None, **_comparison(row.comparison), "findable": row.findable}
            for row in contest.rows
        ],
        "failures": [
            {"route": f.route, "cause": f.cause, "before": f.before, "after": f.after}
            for f in contest.failures
        ],
        "sides": {"old": _profile(summary.old), "new": _profile(contest.new)},
        "warnings": words.troubles(summary),
        "cheapest": list(map(asdict, summary.choices)),
    }


def _comparison(comparison: Comparison) -> JsonObject:
    fields = asdict(comparison) | {"significant": comparison.significant}
    fields["regression"] = fields.pop("alarming")
    return fields


def _profile(side: Profile) -> JsonObject:
    fields: JsonObject = {
        key: value._asdict() if isinstance(value, Spread) else value for key, value in vars(side).items()
    }
    del fields["studies"]
    for study in side.studies:
        variants = [{"name": variant.name, **_comparison(variant.comparison)} for variant in study.variants]
        fields[study.kind] = {"spread": study.spread, "variants": variants}
    return fields


def write_page(summary: Summary, out: Path) -> None:
    page = templates().get_template("contest.html").render(summary=summary, words=words, made_at=utc_now())
    save_page(page, out)
