"""Metrics, numbers and times in words, alike in Slack, the terminal and the HTML pages."""

import shlex
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from detectors.findings import Change
from detectors.observation import MEANINGS, Metric

REPLIES = {"replay": "replays", "live": "logged replies", "tripwire": "tripwire calls"}  # By lane.
_METRICS = {
    "constraints": "constraint satisfaction",
    "format": "format compliance",
    "intact": "intact replies",
    "judged": "judged quality",
    "refusal": "refusal rate",
    "shape": "replies in the usual shape",
    "answers": "answer agreement",
    "length": "reply length",
    "latency": "response time",
    "cost": "billed output",
    "choice": "unusual choices",
    "wording": "unusual wording",
    "tripwire": "unusual replies to the tripwire",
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


def is_amount(metric: str) -> bool:
    return MEANINGS[Metric(metric)].scale == "amount"


def level(metric: str, number: float) -> str:
    """`96%` or `1,250`. A time always has its unit, which depends on its size: `850 ms`, `2.4 s`."""
    if MEANINGS[Metric(metric)].unit == "ms":
        return f"{number:.0f} ms" if round(number) < 1000 else f"{number / 1000:,.1f} s"
    return f"{number:,.0f}" if is_amount(metric) else percent(number)


def level_with_unit(metric: str, number: float) -> str:
    unit = MEANINGS[Metric(metric)].unit
    return level(metric, number) + ("" if unit in ("points", "ms") else f" {unit}")


def move_unit(metric: str) -> tuple[int, str]:
    """What to multiply a move by, and the unit that it is then in."""
    return 1 if is_amount(metric) else 100, MEANINGS[Metric(metric)].unit


def interval(change: Change, decimals: int = 0) -> str:
    """`-18 to -9 points`."""
    scale, unit = move_unit(change.metric)
    low, high = change.interval
    return f"{low * scale:+,.{decimals}f} to {high * scale:+,.{decimals}f} {unit}"


def from_to(change: Change) -> str:
    """`fell from 96% to 41%`."""
    verb = "fell" if change.move < 0 else "rose"
    before, after = level(change.metric, change.before), level_with_unit(change.metric, change.after)
    return f"{verb} from {before} to {after}"


def movement(change: Change) -> str:
    """`format compliance fell from 96% to 41%`."""
    return f"{metric_name(change.metric)} {from_to(change)}"


def points(share: float) -> str:
    return count(max(round(share * 100), 1), "point")


def amount(number: float) -> str:
    """`950`, `12.4k` or `3.1M`."""
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.1f}{letter}"
    return f"{number:,.0f}"


def complexity(checks: str) -> str:
    """Prompts that have so many checks of their own."""
    return {"0": "no checks of its own", "1": "1 check"}.get(checks, f"{checks} checks")


def incident_numbers(ids: Sequence[int]) -> str:
    return listing([f"#{id}" for id in ids], most=20)


def command(words: str, config_path: str) -> str:
    """Ready to paste."""
    return f"driftpanel {words} -c {shlex.quote(config_path)}"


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


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return words[:1].upper() + words[1:]


def sentence(words: str) -> str:
    return f"{capitalised(words).rstrip('.')}{'' if words.endswith('?') else '.'}"
