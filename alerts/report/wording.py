"""The report's sentences, shared by the page, the Slack digest and the weekly dashboard."""

from collections import Counter
from datetime import datetime, timedelta

from alerts import phrases
from alerts.phrases import count, listing, movement, sentence
from alerts.report.values import Comparison, IncidentSummary, MetricSummary, Report, Spend, WatchSummary

_DIGEST_WATCHES = 10


def day(time: datetime) -> str:
    return f"{time.day} {time:%b}"


def period(start: datetime, end: datetime) -> str:
    last = end - timedelta(days=1)
    return f"{day(start)} to {day(last)} {last.year}"


def amount(number: float) -> str:
    """`950`, `12.4k` or `3.1M`."""
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.1f}{letter}"
    return f"{number:,.0f}"


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def points(share: float) -> str:
    return count(max(round(share * 100), 1), "point")


def cost(spend: Spend) -> str:
    tokens = f"{amount(spend.input_tokens + spend.output_tokens)} tokens"
    return f"{tokens}, ${spend.usd:,.2f}" if spend.usd else tokens


def verdict(comparison: Comparison | None) -> str:
    if comparison is None:
        return "nothing to compare"
    if not comparison.significant:
        return "no significant difference"
    return movement(comparison.metric, comparison.before, comparison.after).removeprefix(
        f"{phrases.metric_name(comparison.metric)} "
    )


def verdict_with_interval(comparison: Comparison | None) -> str:
    if comparison is None:
        return verdict(None)
    return f"{verdict(comparison)} ({interval(comparison)})"


def interval(comparison: Comparison) -> str:
    """With a decimal where whole numbers would round an end to zero."""
    scale, unit = (1, "characters") if comparison.metric == "length" else (100, "points")
    low, high = comparison.low * scale, comparison.high * scale
    decimals = int(min(abs(low), abs(high)) < 1)
    return f"{low:+,.{decimals}f} to {high:+,.{decimals}f} {unit}"


def level(metric: MetricSummary) -> str:
    value, low, high = (phrases.value(metric.name, number) for number in metric.level[:3])
    return f"{value} ({low.split()[0]} to {high.split()[0]})"


def headline(report: Report) -> str:
    active = report.active
    watches = count(len(active), "watch", "watches")
    if worse := len(report.needing_attention):
        return f"{worse} of {watches} {'needs' if worse == 1 else 'need'} attention"
    if not any(watch.metrics for watch in report.watches):
        return "No replies were scored in these seven days"
    if report.troubles:
        return "No open regression, but the monitor is in trouble"
    steady = sum(watch.stage == "steady" for watch in active)
    if active and steady == len(active):
        return "The one watch is steady" if steady == 1 else f"All {steady} watches are steady"
    return f"No open regression; {steady} of {watches} known to be steady"


def what_moved(incident: IncidentSummary) -> str:
    moves = [movement(move.metric, move.before, move.after) for move in incident.moves]
    return sentence(listing(moves) if moves else next(iter(incident.evidence), "the served model changed"))


def what_is_wrong(watch: WatchSummary) -> str:
    if incident := watch.open_incident:
        return f"{what_moved(incident)} {sentence(phrases.cause_name(incident.cause))}"
    found = []
    for metric in watch.metrics:
        references = ((metric.last_week, "last week"), (metric.baseline, "the first baseline"))
        moves = [
            f"{movement(c.metric, c.before, c.after)} since {name}"
            for c, name in references
            if c and c.alarming
        ]
        found += moves[:1]
    return sentence(listing(found))


def digest(report: Report) -> list[str]:
    """Plain lines with no prompt or reply text, what needs attention first."""
    worse = report.needing_attention
    lines = [sentence(headline(report)), *report.troubles]
    lines += [f"{w.route} on {w.deployment}: {what_is_wrong(w)}" for w in worse[:_DIGEST_WATCHES]]
    if len(worse) > _DIGEST_WATCHES:
        lines.append(f"{len(worse) - _DIGEST_WATCHES} more need attention.")
    states = Counter(incident.state for watch in report.watches for incident in watch.incidents)
    notices = states.pop("noted", 0)
    incidents = ", ".join(f"{number} {state}" for state, number in sorted(states.items()))
    lines.append(f"Incidents: {incidents or 'none'}. Notices: {notices or 'none'}.")
    if retired := [watch.route for watch in report.watches if watch.stage == "retired"]:
        lines.append(f"Retired after going quiet: {listing(retired, 10)}.")
    if blind := [watch.route for watch in report.active if watch.blind_spots]:
        lines.append(f"Not fully watched: {listing(blind, 10)}.")
    return [*lines, f"{count(report.spend.replays, 'replay')}: {cost(report.spend)}."]
