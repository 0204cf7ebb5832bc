"""Metrics, numbers and times in words, alike in Slack, the terminal and the report."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

_METRICS = {
    "constraints": "constraint satisfaction",
    "format": "format compliance",
    "intact": "intact replies",
    "judged": "judged quality",
    "refusal": "refusal rate",
    "length": "reply length",
    "choice": "unusual choices",
    "wording": "unusual wording",
    "rejected": "rejected requests",
}
_CAUSES = {
    "upstream": "the model changed upstream",
    "prompt": "our prompt changed",
    "traffic": "our traffic changed",
    "unknown": "cause unknown",
}


def metric_name(metric: str) -> str:
    return _METRICS.get(metric, metric)


def cause_name(cause: str) -> str:
    return _CAUSES[cause]


def percent(share: float) -> str:
    """Whole percents, but never 0% or 100% for a share that is only nearly so."""
    nearly = 0.0005 <= share < 0.01 or 0.99 < share <= 0.9995
    return f"{share:.1%}" if nearly else f"{share:.0%}"


def value(metric: str, number: float) -> str:
    """`96%`, or `1,250 characters`."""
    return f"{number:,.0f} characters" if metric == "length" else percent(number)


def difference(metric: str, number: float) -> str:
    """`-12 points`, or `+340 characters`."""
    return f"{number:+,.0f} characters" if metric == "length" else f"{number * 100:+.0f} points"


def interval(metric: str, low: float, high: float) -> str:
    """`-18 to -9 points`."""
    return f"{difference(metric, low).split()[0]} to {difference(metric, high)}"


def movement(metric: str, before: float, after: float) -> str:
    """`format compliance fell from 96% to 41%`."""
    verb = "fell" if after < before else "rose"
    return f"{metric_name(metric)} {verb} from {value(metric, before).split()[0]} to {value(metric, after)}"


def moment(time: datetime) -> str:
    """`Sat 2 Jan 09:00 UTC`."""
    time = time.astimezone(UTC)
    return f"{time:%a} {time.day} {time:%b %H:%M} UTC"


def span(length: timedelta) -> str:
    """`40 minutes`, `5 hours` or `3 days`."""
    minutes = length / timedelta(minutes=1)
    if minutes < 1:
        return "under a minute"
    if minutes < 90:
        return count(round(minutes), "minute")
    return count(round(minutes / 60), "hour") if minutes < 48 * 60 else count(round(minutes / 1440), "day")


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`1 route`, `1,200 routes`."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def listing(names: Sequence[str], most: int = 3) -> str:
    """`a`, `a and b`, or `a, b, c and 9 more`."""
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].rstrip('.')}{'' if words.endswith('?') else '.'}"
