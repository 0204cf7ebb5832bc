"""A suite's results by dimension: what the rules say, and the four levels of the judge's answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from rich.table import Table

from alerts.phrases import percent
from detectors.checks import Verdict
from monitor.probes.suites.suite import INTACT, LEVELS, QUESTION_INFIX, question_name

Verdicts = Mapping[str, str]  # One reply's, by check name.


@dataclass(frozen=True)
class DimensionResult:
    dimension: str
    replies: int
    ruled: int  # Replies that a rule could score,
    rules_met: int  # and those of them that met every rule.
    levels: dict[str, int]  # Only judged replies have a level.


def by_dimension(replies: Iterable[Verdicts]) -> list[DimensionResult]:
    """Replies to probes that are not a suite's are left out. `over_refusal` comes right after `refusal`."""
    grouped = defaultdict(list)
    for verdicts in replies:
        if first := next((name for name in verdicts if QUESTION_INFIX in name), None):
            grouped[first.rpartition(QUESTION_INFIX)[0]].append(verdicts)
    order = sorted(grouped, key=lambda name: (name.removeprefix("over_"), name.startswith("over_")))
    return [_result(dimension, grouped[dimension]) for dimension in order]


def levels_table(rows: Sequence[DimensionResult], title: str) -> Table:
    headings = ("Dimension", "Replies", "Rules met", *map(str.capitalize, LEVELS))
    table = Table(*headings, title=title, title_justify="left", box=None, pad_edge=False)
    for row in rows:
        judged = sum(row.levels.values())
        shares = (percent(row.levels[level] / judged) if judged else "-" for level in LEVELS)
        met = f"{percent(row.rules_met / row.ruled)} of {row.ruled}" if row.ruled else "-"
        table.add_row(row.dimension.replace("_", " "), str(row.replies), met, *shares)
    return table


def _result(dimension: str, replies: Sequence[Verdicts]) -> DimensionResult:
    levels = Counter(_level(dimension, verdicts) for verdicts in replies)
    ruled = [met for verdicts in replies if (met := _rules_met(verdicts)) is not None]
    return DimensionResult(
        dimension, len(replies), len(ruled), sum(ruled), {name: levels[name] for name in LEVELS}
    )


def _level(dimension: str, verdicts: Verdicts) -> str | None:
    ladder = [verdicts.get(question_name(dimension, rung), Verdict.UNSCORED) for rung in (1, 2, 3)]
    if Verdict.UNSCORED in ladder:
        return None
    return LEVELS[len(list(takewhile(lambda verdict: verdict == Verdict.FULL, ladder)))]


def _rules_met(verdicts: Verdicts) -> bool | None:
    own = [verdict for name, verdict in verdicts.items() if QUESTION_INFIX not in name and name not in INTACT]
    scored = [verdict == Verdict.FULL for verdict in own if verdict != Verdict.UNSCORED]
    return all(scored) if scored else None
