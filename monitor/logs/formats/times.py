"""Times as logs and spreadsheets write them. One with no zone is UTC."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from dateutil import parser

from monitor.config.formats import DateOrder
from monitor.providers.answer import Unusable

_NUMBER = re.compile(r"\d+(\.\d+)?([eE]\+?\d+)?|\d{1,3}([,. \u00a0\u202f']\d{3}){3,}")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-])(\d{1,2})\2(?:\d{4}|\d\d)(?!\d)")
_SPREADSHEET_DAYS = range(36_526, 73_051)  # The years 2000 to 2099.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_HOURS_BEHIND = {"EDT": 4, "EST": 5, "CDT": 5, "MDT": 6, "MST": 7, "PDT": 7, "PST": 8, "CET": -1, "CEST": -2}


def time_of(given: Any, order: DateOrder | None) -> datetime | None:
    """None for what is no time. Raises `Unusable` for a date that can be read in two ways."""
    try:
        if isinstance(given, str):
            time = _from_text(given.strip(), order)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        return _from_number(given) if type(given) in (int, float) else None
    except (ValueError, OverflowError, OSError):
        return None


def orders_fitting(text: str) -> set[DateOrder]:
    """The readings that a date such as 02/03/2026 allows; none where the order makes no difference."""
    if not (date := _DAY_AND_MONTH.search(text)) or int(date[1]) == int(date[3]):
        return set()
    if int(date[1]) > 12 or date[2] == ".":
        return {"day-first"}
    return {"month-first"} if int(date[3]) > 12 else {"day-first", "month-first"}


def _from_text(text: str, order: DateOrder | None) -> datetime:
    if (number := _NUMBER.fullmatch(text)) and len(text) not in (8, 14):  # Those are 20260302 and its time.
        return _from_number(float(re.sub(r"\D", "", text) if number[3] else text))
    try:
        return datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return _from_number(float(text)) if number and "." in text else _from_words(text, order)


def _from_words(text: str, order: DateOrder | None) -> datetime:
    if len(text) > 64 or not (re.search(r"\d{4}", text) or _DAY_AND_MONTH.search(text)):
        raise ValueError("no date")  # The parser would fill in today's.
    fitting = orders_fitting(text)
    if len(fitting) > 1 and order is None:
        raise Unusable("ambiguous_date")
    day_first = order == "day-first" if len(fitting) > 1 else "day-first" in fitting
    return parser.parse(re.sub("[年月]", "-", text).replace("日", " "), dayfirst=day_first, tzinfos=_offset)


def _offset(name: str | None, seconds: int | None) -> int:
    return seconds if seconds is not None else -3600 * _HOURS_BEHIND.get(name or "", 0)


def _from_number(number: float) -> datetime:
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    while number > 1e11:  # Milliseconds, microseconds or nanoseconds.
        number /= 1000
    return datetime.fromtimestamp(number, UTC)
