"""A comparison's sentences, shared by the terminal and the page."""

from collections.abc import Sequence

from alerts import phrases
from alerts.phrases import count, listing, movement, sentence
from alerts.report.contest import ALL, PASS_RATE, Choice, Contest, Profile, Row, Study, Summary, Verdict
from alerts.report.values import Comparison, Spread
from alerts.report.wording import amount, points

SLICINGS = {
    ALL: "All probes",
    "route": "By route",
    "dimension": "By dimension",
    "type": "By constraint type",
    "complexity": "By complexity",
}
SPREADS = "Characters and times are medians, with the 10th to the 90th percentile."
_WORSE_WHEN_HIGHER = ("refusal", "rejected")


def headline(summary: Summary) -> str:
    names = listing([c.new.name for c in summary.contests if c.verdict is summary.verdict])
    if summary.verdict is Verdict.INCONCLUSIVE:
        return f"Too few replies came to judge {names}"
    found = "Regression" if summary.verdict is Verdict.REGRESSION else "No significant regression"
    return f"{found} in {names}"


def extent(summary: Summary) -> str:
    early = f" of {summary.planned_repeats} planned" if summary.repeats < summary.planned_repeats else ""
    repeats = count(summary.repeats, "repeat")
    return f"Against {summary.old.name}, on {summary.probes:,} probes, with {repeats}{early}."


def finding(contest: Contest) -> str:
    if contest.verdict is Verdict.INCONCLUSIVE:
        return "Too few probes were answered on both sides. This is neither a pass nor a regression."
    if worse := [row for row in contest.rows if row.comparison.alarming]:
        return sentence(listing([_move(row) for row in [row for row in worse if row.by == ALL] or worse]))
    overall = next(row for row in contest.rows if (row.by, row.comparison.metric) == (ALL, PASS_RATE))
    moved = [_move(row) for row in contest.rows if row.by == ALL and row.comparison.significant]
    differs = any(row.comparison.significant for row in contest.rows)
    opening = (
        f"No significant {'regression' if differs else 'difference'}{': ' * bool(moved)}{listing(moved)}."
    )
    if overall.findable >= 1:
        return f"{opening} With so few probes, even a large fall in the pass rate could go unseen."
    return f"{opening} It could have seen a fall of {points(overall.findable)} in the pass rate."


def _move(row: Row) -> str:
    where = "" if row.by == ALL else f" for {'the route ' * (row.by == 'route')}{slice_name(row)}"
    return movement(row.comparison.metric, row.comparison.before, row.comparison.after) + where


def troubles(summary: Summary) -> list[str]:
    """What did not go as asked, side by side."""
    found = list(summary.warnings)
    for side in summary.profiles:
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


def slice_name(row: Row) -> str:
    if row.by == "complexity":
        return {"0": "no checks of its own", "1": "1 check"}.get(row.name, f"{row.name} checks")
    return {"type": f"{row.name} checks", "dimension": row.name.replace("_", " ")}.get(row.by, row.name)


def where_worse(rows: Sequence[Row]) -> str:
    names = list(dict.fromkeys(slice_name(row) for row in rows if row.comparison.alarming))
    return f"regression in {listing(names)}" if names else "no significant regression"


def level(metric: str, number: float) -> str:
    return f"{number:,.0f}" if metric == "length" else phrases.percent(number)


def change(comparison: Comparison) -> str:
    """`-12 (-18 to -6)`, in points or characters."""
    scale = 1 if comparison.metric == "length" else 100
    move, low, high = (
        n * scale for n in (comparison.after - comparison.before, comparison.low, comparison.high)
    )
    decimals = int(comparison.significant and min(abs(low), abs(high)) < 1)
    return f"{move:+z,.0f} ({low:+z,.{decimals}f} to {high:+z,.{decimals}f})"


def result(comparison: Comparison) -> str:
    """Empty where there is no significant difference."""
    if comparison.alarming:
        return "regression"
    if not comparison.significant:
        return ""
    rose = comparison.after > comparison.before
    if comparison.metric == "length":
        return "longer" if rose else "shorter"
    return "worse" if rose == (comparison.metric in _WORSE_WHEN_HIGHER) else "better"


def findable(metric: str, size: float) -> str:
    if metric == "length":
        return count(max(round(size), 1), "character")
    return points(size) if size < 1 else "too few probes"


def measures(summary: Summary) -> dict[str, list[str]]:
    """What is not tested, only shown: each measure for each side."""
    sides = summary.profiles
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


def cost(spender: Profile | Choice) -> str:
    if spender.tokens_per_task is None:
        return ""
    dollars = "" if spender.usd_per_task is None else f", ${spender.usd_per_task:.6f}"
    return f"{amount(spender.tokens_per_task)} tokens{dollars}"


def at_worst(choice: Choice) -> str:
    return "as now" if choice.at_worst is None else phrases.difference(PASS_RATE, choice.at_worst)


def lesson(study: Study) -> str:
    if study.kind == "robustness":
        clear = any(variant.comparison.significant for variant in study.variants)
        spread = f"The pass rate spreads over {count(round(study.spread * 100), 'point')} across wordings"
        return f"{spread}{'' if clear else '; none differs significantly from the original'}."
    name, gain = study.variants[0].name, study.variants[0].comparison
    if gain.after <= gain.before:
        return "Dropping a constraint raised the pass rate for none of them."
    doubt = "" if gain.significant else ", though that is not significant"
    return f"{name} costs most: without it the {movement(gain.metric, gain.before, gain.after)}{doubt}."
