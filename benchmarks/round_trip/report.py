"""What each source supports, from the recorded round trips: the table in docs/benchmarks.md."""

from collections import Counter

from benchmarks.round_trip.comparison import Result, cases, results, sources

CALLS = ("plain", "structured", "tool-loop", "reasoning")  # A streamed call counts as a plain one.
OUTCOMES = {
    "same": "the same as sent",
    "marked": "the same, though marked as approximate",
    "differs": "different, and marked as approximate",
    "scored": "scored and not replayed",
    "skipped": "skipped, with the reason",
    "wrong": "misread, or different and not marked",
}


def outcome(result: Result) -> str:
    if result.misread or result.unreported:
        return "wrong"
    if result.skipped or result.not_replayed:
        return "skipped" if result.skipped else "scored"
    return "differs" if result.differences else "marked" if result.gaps else "same"


def case_outcomes(source: str) -> list[tuple[str, str]]:
    """Each case's call, with the worst outcome among its steps."""
    worst = list(OUTCOMES).index
    return [
        (case["call"].replace("streamed", "plain"), max(map(outcome, results(case)), key=worst))
        for case in cases(source)
    ]


def table() -> str:
    lines, total = [f"| source | {' | '.join(CALLS)} |", "| --- " * (len(CALLS) + 1) + "|"], Counter[str]()
    for source in sources():
        found = case_outcomes(source)
        total.update(each for _, each in found)
        cells = (Counter(each for kind, each in found if kind == call) for call in CALLS)
        worded = (", ".join(f"{cell[name]} {name}" for name in OUTCOMES if cell[name]) for cell in cells)
        lines.append(f"| `{source}` | {' | '.join(worded)} |")
    totals = [f"| {name} | {meaning} | {total[name]} |" for name, meaning in OUTCOMES.items()]
    return "\n".join([*lines, "", "| word | the replay is | cases |", "| --- | --- | --- |", *totals])


if __name__ == "__main__":
    print(table())
