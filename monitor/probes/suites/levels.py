"""A suite's results by dimension: what the rules say, and the four levels of the judge's answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from rich.table import Table

from alerts.phrases import percent
from detectors.checks import Verdict

LEVELS = ("poor", "fair", "good", "excellent")  # By how many of the three questions in a row are met.
_INTACT = ("not_empty", "not_cut_off", "not_looping")
_MARK = ".question_"

Verdicts = Mapping[str, str]  # One reply's, by check name.


@dataclass(frozen=True)
class Standing:
    dimension: str
    replies: int
    ruled: int  # Replies that a rule could score,
    rules_met: int  # and those of them that met every rule.
    levels: dict[str, int]  # Only judged replies have a level.


def question_name(dimension: str, rung: int) -> str:
    return f"{dimension}{_MARK}{rung}"


def standings(replies: Iterable[Verdicts]) -> list[Standing]:
    """Replies to probes that are not a suite's are left out. `over_refusal` comes right after `refusal`."""
    by_dimension = defaultdict(list)
    for verdicts in replies:
        if first := next((name for name in verdicts if _MARK in name), None):
            by_dimension[first.rpartition(_MARK)[0]].append(verdicts)
    order = sorted(by_dimension, key=lambda name: (name.removeprefix("over_"), name.startswith("over_")))
    return [_standing(dimension, by_dimension[dimension]) for dimension in order]


def levels_table(rows: Sequence[Standing], title: str) -> Table:
    headings = ("Dimension", "Replies", "Rules met", *map(str.capitalize, LEVELS))
    table = Table(*headings, title=title, title_justify="left", box=None, pad_edge=False)
    for row in rows:
        judged = sum(row.levels.values())
        shares = (percent(row.levels[level] / judged) if judged else "-" for level in LEVELS)
        met = f"{percent(row.rules_met / row.ruled)} of {row.ruled}" if row.ruled else "-"
        table.add_row(row.dimension.replace("_", " "), str(row.replies), met, *shares)
    return table


def _standing(dimension: str, replies: Sequence[Verdicts]) -> Standing:
    levels = Counter(_level(dimension, verdicts) for verdicts in replies)
    ruled = [met for verdicts in replies if (met := _rules_met(verdicts)) is not None]
    return Standing(dimension, len(replies), len(ruled), sum(ruled), {name: levels[name] for name in LEVELS})


def _level(dimension: str, verdicts: Verdicts) -> str | None:
    ladder = [verdicts.get(question_name(dimension, rung), Verdict.UNSCORED) for rung in (1, 2, 3)]
    if Verdict.UNSCORED in ladder:
        return None
    return LEVELS[len(list(takewhile(lambda verdict: verdict == Verdict.FULL, ladder)))]


def _rules_met(verdicts: Verdicts) -> bool | None:
    own = [verdict for name, verdict in verdicts.items() if _MARK not in name and name not in _INTACT]
    scored = [verdict == Verdict.FULL for verdict in own if verdict != Verdict.UNSCORED]
    return all(scored) if scored else None
