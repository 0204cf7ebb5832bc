"""A comparison's sentences, shared by the terminal and the HTML."""

from collections.abc import Sequence

from alerts import phrases
from alerts.compare.values import (
    ALL,
    CheapestSide,
    ComparisonSummary,
    GateResult,
    SideComparison,
    SideSummary,
    SliceChange,
    StudySummary,
)
from alerts.phrases import amount, count, listing, movement, points, sentence
from alerts.values import Spread
from detectors.findings import Change
from detectors.observation import MEANINGS, Metric

SLICINGS = {
    ALL: "All probes",
    "route": "By route",
    "dimension": "By dimension",
    "type": "By constraint type",
    "complexity": "By complexity",
}
SPREADS = "Characters and times are medians, with the 10th to the 90th percentile."


def headline(summary: ComparisonSummary) -> str:
    names = listing([c.new.name for c in summary.comparisons if c.verdict is summary.verdict])
    if summary.verdict is GateResult.INCONCLUSIVE:
        return f"Too few replies came to judge {names}"
    found = "Regression" if summary.verdict is GateResult.REGRESSION else "No significant regression"
    return f"{found} in {names}"


def scope(summary: ComparisonSummary) -> str:
    early = f" of {summary.planned_repeats} planned" if summary.repeats < summary.planned_repeats else ""
    repeats = count(summary.repeats, "repeat")
    return f"Against {summary.old.name}, on {summary.probes:,} probes, with {repeats}{early}."


def conclusion(comparison: SideComparison) -> str:
    if comparison.verdict is GateResult.INCONCLUSIVE:
        return "Too few probes were answered on both sides. This is neither a pass nor a regression."
    if worse := [row for row in comparison.rows if row.regression]:
        widest = [row for row in worse if row.by == ALL] or worse
        return sentence(listing([_slice_movement(row) for row in widest]))
    overall = next(row for row in comparison.rows if (row.by, row.change.metric) == (ALL, Metric.PASS_RATE))
    moved = [_slice_movement(row) for row in comparison.rows if row.by == ALL and row.change.significant]
    absent = "regression" if any(row.change.significant for row in comparison.rows) else "difference"
    opening = f"No significant {absent}{': ' * bool(moved)}{listing(moved)}."
    if overall.findable >= 1:
        return f"{opening} With so few probes, even a large fall in the pass rate could go unseen."
    return f"{opening} It could have seen a fall of {points(overall.findable)} in the pass rate."


def _slice_movement(row: SliceChange) -> str:
    where = "" if row.by == ALL else f" for {'the route ' * (row.by == 'route')}{slice_name(row)}"
    return movement(row.change) + where


def warnings(summary: ComparisonSummary) -> list[str]:
    """What did not go as asked, side by side."""
    found = list(summary.warnings)
    for side in summary.sides:
        if side.errors:
            verb = "rejected" if side.rejected == side.sent - side.replies else "gave no reply to"
            reasons = "; ".join(list(side.errors)[:3])
            found.append(
                f"{side.name} {verb} {side.sent - side.replies:,} of {side.sent:,} requests: {reasons}."
            )
        if side.rejected:
            found[-1] += (
                " Check the model's name, and the endpoint's `drop_parameters` and `max_tokens_field`."
            )
        if side.dropped_parameters:
            found.append(f"{side.name} was sent no {listing(side.dropped_parameters, 10)}.")
    return list(dict.fromkeys(found))


def slice_name(row: SliceChange) -> str:
    if row.by == "complexity":
        return phrases.complexity(row.name)
    return {"type": f"{row.name} checks", "dimension": row.name.replace("_", " ")}.get(row.by, row.name)


def where_worse(rows: Sequence[SliceChange]) -> str:
    names = list(dict.fromkeys(slice_name(row) for row in rows if row.regression))
    return f"regression in {listing(names)}" if names else "no significant regression"


def move(change: Change) -> str:
    """`-12 (-18 to -6)`, in points or characters."""
    scale, _ = phrases.move_unit(change.metric)
    size, low, high = (number * scale for number in (change.move, *change.interval))
    decimals = int(change.significant and min(abs(low), abs(high)) < 1)
    return f"{size:+z,.0f} ({low:+z,.{decimals}f} to {high:+z,.{decimals}f})"


def result(change: Change, regression: bool) -> str:
    """Empty where there is no significant difference."""
    if regression:
        return "regression"
    if not change.significant:
        return ""
    if change.metric is Metric.LENGTH:
        return "longer" if change.move > 0 else "shorter"
    return "worse" if (change.move > 0) == (MEANINGS[change.metric].worse == "higher") else "better"


def findable(metric: str, size: float) -> str:
    if metric == "length":
        return count(max(round(size), 1), "character")
    return points(size) if size < 1 else "too few probes"


def measures(summary: ComparisonSummary) -> dict[str, list[str]]:
    """What is not tested, only shown: each measure for each side."""
    sides = summary.sides
    rows = {
        "Replies": [f"{side.replies:,} of {side.sent:,}" for side in sides],
        "Characters": [_spread(side.length) for side in sides],
        "Latency, ms": [_spread(side.latency_ms) for side in sides],
        "First token, ms": [_spread(side.first_token_ms) for side in sides],
        "Cost per task": [cost(side) for side in sides],
    }
    return {name: [cell or "-" for cell in cells] for name, cells in rows.items() if any(cells)}


def _spread(spread: Spread | None) -> str:
    return f"{spread.median:,.0f} ({spread.low:,.0f} to {spread.high:,.0f})" if spread else ""


def cost(spender: SideSummary | CheapestSide) -> str:
    if spender.tokens_per_task is None:
        return ""
    dollars = "" if spender.usd_per_task is None else f", ${spender.usd_per_task:.6f}"
    return f"{amount(spender.tokens_per_task)} tokens{dollars}"


def at_worst(choice: CheapestSide) -> str:
    return "as now" if choice.at_worst is None else f"{choice.at_worst * 100:+.0f} points"


def study_result(study: StudySummary) -> str:
    if study.kind == "robustness":
        clear = any(change.significant for change in study.variants.values())
        spread = f"The pass rate spreads over {count(round(study.spread * 100), 'point')} across wordings"
        return f"{spread}{'' if clear else '; none differs significantly from the original'}."
    name, gain = next(iter(study.variants.items()))
    if gain.move <= 0:
        return "Dropping a constraint raised the pass rate for none of them."
    doubt = "" if gain.significant else ", though that is not significant"
    return f"{name} costs most: without it the {movement(gain)}{doubt}."
