"""The report's sentences, shared by its HTML, the Slack digest and the weekly dashboard."""

from collections import Counter
from datetime import datetime, timedelta

from alerts import phrases
from alerts.fault_wording import fault_with_reach
from alerts.phrases import amount, count, listing, movement, sentence
from alerts.report.values import MetricSummary, Report, Spend, WatchSummary
from alerts.values import IncidentSummary
from detectors.findings import Change
from detectors.observation import EXPENSES

_DIGEST_WATCHES = 10
_EVENTS = {"model": "Served model changed", "prompt": "Prompt edited", "retired": "Retired"}


def day(time: datetime) -> str:
    return f"{time.day} {time:%b}"


def period(start: datetime, end: datetime) -> str:
    last = end - timedelta(days=1)
    return f"{day(start)} to {day(last)} {last.year}"


def cost(spend: Spend) -> str:
    tokens = f"{amount(spend.input_tokens + spend.output_tokens)} tokens"
    return f"{tokens}, ${spend.usd:,.2f}" if spend.usd else tokens


def comparison(change: Change | None) -> str:
    if change is None:
        return "nothing to compare"
    return phrases.from_to(change) if change.significant else "no significant difference"


def comparison_with_interval(change: Change | None) -> str:
    return comparison(change) + (f" ({interval(change)})" if change else "")


def interval(change: Change) -> str:
    """With a decimal where whole numbers would round an end to zero."""
    scale, _ = phrases.move_unit(change.metric)
    return phrases.interval(change, decimals=int(min(map(abs, change.interval)) * scale < 1))


def heading(metric: str) -> str:
    """With the unit that its levels leave out."""
    unit = phrases.level_with_unit(metric, 0).removeprefix(phrases.level(metric, 0))
    return phrases.metric_name(metric).capitalize() + (f",{unit}" if unit else "")


def basis(change: Change) -> str:
    return "day by day" if change.metric in EXPENSES else count(change.count_after, "probe")


def level_with_interval(metric: MetricSummary) -> str:
    return f"{phrases.level_with_unit(metric.name, metric.level.value)} ({level_interval(metric)})"


def level_interval(metric: MetricSummary) -> str:
    return (
        f"{phrases.level(metric.name, metric.level.low)} to {phrases.level(metric.name, metric.level.high)}"
    )


def event(kind: str, text: str) -> str:
    return f"{_EVENTS.get(kind, kind)}: {text}"


def headline(report: Report) -> str:
    active = report.active
    watches = count(len(active), "watch", "watches")
    if worse := len(report.needing_attention):
        return f"{worse} of {watches} {'needs' if worse == 1 else 'need'} attention"
    if not any(watch.metrics for watch in report.watches):
        return "No replies were scored in these seven days"
    if report.health_alerts:
        return "No open regression, but driftpanel itself has a problem"
    steady = sum(watch.state == "steady" for watch in active)
    if active and steady == len(active):
        return "The one watch is steady" if steady == 1 else f"All {steady} watches are steady"
    return f"No open regression; {steady} of {watches} known to be steady"


def what_moved(incident: IncidentSummary) -> str:
    moves = list(map(movement, incident.worst_first))
    moved = sentence(listing(moves) if moves else next(iter(incident.evidence), "the served model changed"))
    return f"{moved} {sentence(fault_with_reach(incident.lead_fault))}" if incident.lead_fault else moved


def what_is_wrong(watch: WatchSummary) -> str:
    if incident := watch.open_incident:
        return f"{what_moved(incident)} {sentence(phrases.cause_name(incident.cause))}"
    found = []
    for metric in watch.metrics:
        if metric.alarming:
            since = "last week" if metric.last_week in metric.alarming else "the first baseline"
            found.append(f"{movement(metric.alarming[0])} since {since}")
    return sentence(listing(found))


def _slower_or_dearer(watch: WatchSummary) -> list[Change]:
    """These do not page unless a limit is set, so the digest is where they are heard of."""
    changes = (change for notice in watch.notices for change in notice.changes)
    return list({c.metric: c for c in changes if c.metric in EXPENSES and c.move > 0}.values())


def digest(report: Report) -> list[str]:
    """Plain lines with no prompt or reply, what needs attention first."""
    worse = report.needing_attention
    lines = [sentence(headline(report)), *report.health_alerts]
    lines += [f"{w.route} on {w.deployment}: {what_is_wrong(w)}" for w in worse[:_DIGEST_WATCHES]]
    if len(worse) > _DIGEST_WATCHES:
        lines.append(f"{len(worse) - _DIGEST_WATCHES} more need attention.")
    rises = [(watch, risen) for watch in report.active if (risen := _slower_or_dearer(watch))]
    for watch, risen in rises[:_DIGEST_WATCHES]:
        lines.append(f"{watch.route} on {watch.deployment}: {sentence(listing(list(map(movement, risen))))}")
    if len(rises) > _DIGEST_WATCHES:
        lines.append(f"{len(rises) - _DIGEST_WATCHES} more became slower or more expensive.")
    states = Counter(incident.state for watch in report.watches for incident in watch.incidents)
    notices = states.pop("noted", 0)
    incidents = ", ".join(f"{number} {state}" for state, number in sorted(states.items()))
    lines.append(f"Incidents: {incidents or 'none'}. Notices: {notices or 'none'}.")
    if retired := [watch.route for watch in report.watches if watch.state == "retired"]:
        lines.append(f"No longer watched, after a time with no traffic: {listing(retired, 10)}.")
    if partly := [watch.route for watch in report.active if watch.not_watched]:
        lines.append(f"Not fully watched: {listing(partly, 10)}.")
    return [*lines, f"{count(report.spend.replays, 'replay')}. Spent in all: {cost(report.spend)}."]
