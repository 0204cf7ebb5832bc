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
    TypicalFailure,
)
from alerts.phrases import amount, count, listing, movement, points, sentence
from alerts.values import Spread
from detectors.findings import Change
from detectors.observation import AMOUNTS, LEARNT, MEANINGS, Metric

SLICINGS = {
    ALL: "All probes",
    "route": "By route",
    "dimension": "By dimension",
    "type": "By constraint type",
    "complexity": "By complexity",
}
UNITS = "Changes are in points, or in characters, milliseconds and tokens for length, time and output."
_LARGE = 0.25  # A fall that is told even where it is not significant.
_MOVES = {
    Metric.LENGTH: ("shorter", "longer"),
    Metric.LATENCY: ("faster", "slower"),
    Metric.COST: ("less", "more"),
}
SPREADS = "Characters and times are medians, with the 10th to the 90th percentile."


def headline(summary: ComparisonSummary) -> str:
    names = listing([c.new.name for c in summary.comparisons if c.verdict is summary.verdict])
    if summary.verdict is GateResult.INCONCLUSIVE:
        return f"Too few replies to judge {names}"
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
        said = [sentence(listing([_slice_movement(row) for row in widest])), *_worst_fault(comparison)]
        if (metrics := {row.change.metric for row in worse}) <= {*LEARNT, Metric.LENGTH}:
            flags = [f"--allow-changed-{metric}" for metric in LEARNT if metric in metrics]
            said += [f"If that is intended, add {' and '.join(flags)}."] * bool(flags)
        return " ".join([*said, *_allowed(comparison.rows)])
    overall = next(row for row in comparison.rows if (row.by, row.change.metric) == (ALL, Metric.PASS_RATE))
    differing = [row for row in comparison.rows if row.change.significant and (row.gates or row.allowed)]
    moved = [_slice_movement(row) for row in differing if row.by == ALL and row.gates and _shows(row.change)]
    absent = "regression" if differing else "difference"
    said = [f"No significant {absent}{': ' * bool(moved)}{listing(moved)}.", *_allowed(comparison.rows)]
    rates = [r for r in comparison.rows if r.by == ALL and not phrases.is_amount(r.change.metric)]
    if unsure := [
        movement(r.change)
        for r in rates
        if r.gates and r.matters and abs(r.change.move) >= _LARGE and not r.change.significant
    ]:
        said.append(sentence(f"{listing(unsure)}, but on too few probes to rule out chance"))
    if overall.findable >= 1:
        return " ".join([*said, "With so few probes, even a large fall in the pass rate could be missed."])
    answers = [row.findable for row in rates if row.change.metric is Metric.ANSWERS and row.gates]
    also = "".join(f", and of {points(size)} in answer agreement" for size in answers if size < 1)
    return " ".join(
        [*said, f"This run could have found a fall of {points(overall.findable)} in the pass rate{also}."]
    )


def _shows(change: Change) -> bool:
    return phrases.level(change.metric, change.before) != phrases.level(change.metric, change.after)


def _worst_fault(comparison: SideComparison) -> list[str]:
    """Only one that is part of the regression."""
    failed = {row.change.metric for row in comparison.rows if row.regression}
    by_check = not failed <= {*LEARNT, *AMOUNTS, Metric.REJECTED}
    faults = [each for each in comparison.failures if (each.metric in failed if each.metric else by_check)]
    return [f"On the route {each.route}: {each.cause}, on {reach(each)} probes." for each in faults[:1]]


def _allowed(rows: Sequence[SliceChange]) -> list[str]:
    allowed = [row for row in rows if row.allowed]
    overall = {row.change.metric for row in allowed if row.by == ALL}
    moves = [_slice_movement(row) for row in allowed if row.by == ALL or row.change.metric not in overall]
    return [sentence(f"{listing(moves)}, which is allowed")] if moves else []


def reach(failure: TypicalFailure) -> str:
    return f"{failure.probes} of {failure.of_probes}"


def shows_failures(comparison: SideComparison) -> bool:
    changed = any(row.allowed and row.change.metric in LEARNT for row in comparison.rows)
    return bool(comparison.failures) and (changed or comparison.verdict is GateResult.REGRESSION)


def no_choice(summary: ComparisonSummary) -> str:
    """Empty if every route has its choice."""
    routes = listing(summary.undecided_routes, 10)
    return routes and f"Too little evidence to recommend a side for {routes}. Try again with more probes."


def _slice_movement(row: SliceChange) -> str:
    where = "" if row.by == ALL else f" for {'the route ' * (row.by == 'route')}{slice_name(row)}"
    return movement(row.change) + where


def warnings(summary: ComparisonSummary) -> list[str]:
    """What did not go as asked, side by side."""
    found = list(summary.warnings)
    for each in summary.comparisons:
        found += [
            f"Not counted on {route}, because neither side meets it: {listing(names, 10)}."
            for route, names in each.set_aside.items()
        ]
        if each.verdict is not GateResult.INCONCLUSIVE and Metric.SHAPE not in {
            r.change.metric for r in each.rows
        }:
            found.append(
                "Shape and answers were not compared: too few probes got two replies from the old side."
            )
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
            found.append(f"{side.name} was called without {listing(side.dropped_parameters, 10)}.")
    return list(dict.fromkeys(found))


def slice_name(row: SliceChange) -> str:
    if row.by == "complexity":
        return phrases.complexity(row.name)
    return {"type": f"{row.name} checks", "dimension": row.name.replace("_", " ")}.get(row.by, row.name)


def where_worse(rows: Sequence[SliceChange]) -> str:
    names = list(dict.fromkeys(slice_name(row) for row in rows if row.regression))
    return f"regression in {listing(names)}" if names else "no significant regression"


def move(change: Change) -> str:
    """`-12 (-18 to -6)`, in points or in the amount's unit."""
    scale, _ = phrases.move_unit(change.metric)
    size, low, high = (number * scale for number in (change.move, *change.interval))
    decimals = int(change.significant and min(abs(low), abs(high)) < 1)
    return f"{size:+z,.{decimals}f} ({low:+z,.{decimals}f} to {high:+z,.{decimals}f})"


def result(change: Change, regression: bool) -> str:
    """Empty where there is no significant difference."""
    if regression:
        return "regression"
    if not change.significant:
        return ""
    if change.metric in _MOVES:
        return _MOVES[change.metric][change.move > 0]
    return "worse" if (change.move > 0) == (MEANINGS[change.metric].worse == "higher") else "better"


def findable(metric: str, size: float) -> str:
    if phrases.is_amount(metric):
        return f"{max(round(size), 1):,} {phrases.move_unit(metric)[1]}"
    return points(size) if size < 1 else "too few probes"


def measures(summary: ComparisonSummary) -> dict[str, list[str]]:
    """What is not tested, only shown: each measure for each side."""
    sides = summary.sides
    rows = {
        "Replies": [f"{side.replies:,} of {side.sent:,}" for side in sides],
        "Characters": [_spread(side.length) for side in sides],
        "Response time, ms": [_spread(side.latency_ms) for side in sides],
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
        spread = f"The pass rate varies by {count(round(study.spread * 100), 'point')} across wordings"
        return f"{spread}{'' if clear else '; none differs significantly from the original'}."
    name, gain = next(iter(study.variants.items()))
    if gain.move <= 0:
        return "Dropping a constraint raised the pass rate for none of them."
    doubt = "" if gain.significant else ", though that is not significant"
    return f"{name} costs most: without it the {movement(gain)}{doubt}."
